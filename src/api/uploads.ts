import * as v from "valibot";
import { CliError, Exit } from "../errors.ts";
import { refusesCertificate } from "../http/certificate-errors.ts";
import { type Api, decodeAnswer, USER_AGENT, unlessFailed } from "../http/client.ts";
import { refusal } from "../http/refusal.ts";
import { Anything, unwrap } from "../http/response.ts";
import type { HttpResponse } from "../http/transport.ts";
import { asRecord, parseJson } from "../input/json.ts";
import { isSameOrigin } from "../input/url.ts";
import { sizeOf } from "../terminal/words.ts";
import { route, unfilled } from "./operations.ts";

const text = v.pipe(v.string(), v.nonEmpty());
const Slot = v.looseObject({ upload_id: text, signed_url: text, token: text });

/** Where the bytes of one upload go. Its URL and its token are secrets. */
export type Slot = v.InferInput<typeof Slot>;

export function requestUpload(api: Api, file_name: string, file_size: number): Promise<Slot> {
  const body = { file_name, file_size, category: "repository" };
  return api.json({ ...route("uploads.request"), body }, Slot);
}

/** The storage is another service. It gets the upload's own token, and never the API token, the workspace or, on another host, the client certificate. */
export async function putBytes(
  { options: { transport, signal, baseUrl, tls } }: Api,
  { url, token }: { url: URL; token: string },
  size: number,
  upload: AsyncIterable<Buffer>,
): Promise<void> {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/zip",
    "content-length": String(size),
    "user-agent": USER_AGENT,
  };
  const isPlatform = isSameOrigin(url, baseUrl);
  const request = {
    method: unfilled("uploads.put").method,
    url,
    headers,
    upload,
    signal,
    tls: isPlatform ? tls : { caFile: tls.caFile },
  };
  const answer = await transport.send(request);
  if (answer.status < 300) return;
  const response = { ...answer, status: statusIn(answer) };
  const { exit, message, details } = refusal(
    request,
    response,
    [token, ...url.searchParams.values()].filter((part) => part.length > 8),
  ).error;
  // Its 401 says nothing of the sign-in.
  const ours = exit === Exit.temporary ? exit : Exit.failure;
  const refused = `the storage at ${url.host} refused the upload: ${reasonFor(response, size) ?? message}`;
  throw new CliError(ours, "upload_refused", refused, { status: details.status });
}

/** Supabase answers nearly every refusal with HTTP 400, and has the real status in the body. */
function statusIn({ status, body }: HttpResponse): number {
  const said = Number(asRecord(parseJson(body.toString())).statusCode);
  return status === 400 && said > 400 ? said : status;
}

/** A proxy in front of the storage says these with a page of its own. */
function reasonFor(response: HttpResponse, size: number): string | undefined {
  if (response.status === 413)
    return `${sizeOf(size)} is too large for it, or for a proxy in front of it (413)`;
  return refusesCertificate(response)
    ? "it wants a client certificate, and ours is shown only to the platform's own host and port"
    : undefined;
}

/** Resolves with the upload's id once its archive is checked. Until then it is meant to be asked again. */
export async function completeUpload(api: Api, upload_id: string): Promise<string | undefined> {
  const request = { ...route("uploads.complete"), body: { upload_id }, repeatable: true };
  const response = await api.send(request);
  const { id, status } = unwrap(unlessFailed(decodeAnswer(request, response, Anything)), "upload");
  if (response.status === 202 || status === "processing") return undefined;
  return typeof id === "string" && id !== "" ? id : upload_id;
}

export async function deleteUpload(api: Api, id: string): Promise<void> {
  await api.write(route("uploads.delete", id));
}
