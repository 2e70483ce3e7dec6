import { CliError, cannotWrite, Exit, outputClosed, unknownOutcome } from "../../errors.ts";
import type { Sink } from "../../http/body.ts";
import type { Api, ApiRequest } from "../../http/client.ts";
import type { ContentCheck } from "../../http/downloads/content-check.ts";
import { EndCheck } from "../../http/downloads/file-end.ts";
import { type Headers, type HttpResponse, isRead } from "../../http/transport.ts";
import { noteSaved } from "../../storage/saved-files.ts";
import { inertStream } from "../../terminal/inert.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { openFile } from "./saving.ts";

const MAX_HELD_CHUNKS = 256;

export const outputFlag = flag.file(
  "Save to this file, exactly as downloaded; stdout if left out, or with -",
);

export interface DownloadOptions {
  output?: string;
  /** Of the file; private unless given, since an answer may hold a secret. */
  mode?: number;
  /** For an answer that must be a certain kind of file. */
  check?: ContentCheck;
  /** Sees the body before anything can fail to write it. */
  onChunk?(chunk: Buffer): void;
  /** Awaited before each part of the body is written. */
  beforeBody?(): Promise<void>;
  /** Picks the answers that the caller wants whole, in the returned response, instead of streamed. */
  buffers?: (headers: Headers) => boolean;
}

/** Streams an answer to a file or to stdout, at the reader's pace. Resolves with it only if it was buffered. */
export async function download(
  context: Context,
  api: Api,
  request: ApiRequest,
  options: DownloadOptions,
): Promise<HttpResponse | undefined> {
  const { out, say, system } = context;
  const { output, check, buffers, onChunk } = options;
  const file = output && output !== "-" ? await openFile(output, options.mode) : undefined;
  context.holdInterrupts();
  let streamed = false;
  const held: Buffer[] = [];
  let end: EndCheck | undefined;
  let inert: ReturnType<typeof inertStream> | undefined;

  const write = async (data: Buffer | string): Promise<void> => {
    if (file)
      return file.write(data).catch((error: unknown) => Promise.reject(cannotWrite(String(output), error)));
    if (!(await out.write(data))) throw outputClosed("stdout was closed");
  };
  const release = async (): Promise<void> => {
    await options.beforeBody?.();
    for (const part of held.splice(0)) await write(inert?.next(part) ?? part);
  };
  const sinkFor = (headers: Headers): Sink | undefined => {
    if (buffers?.(headers)) return undefined;
    streamed = true;
    // A file of any kind may be damaged at its source, so there its length is trusted. A range has no end.
    const mayBeCut = check?.format || !(headers["content-length"] || headers["content-range"]);
    if (mayBeCut) end = new EndCheck(check?.format ?? String(headers["content-type"]));
    if (!file && (system.stdout.isTTY || (check?.isJson && !output))) {
      inert = inertStream(check?.isJson ? "json" : "text");
    }
    return async (chunk) => {
      onChunk?.(chunk);
      check?.write(chunk);
      end?.write(chunk);
      held.push(chunk);
      if (check && !check.isPromising && held.length < MAX_HELD_CHUNKS) return;
      await release();
    };
  };

  try {
    // The platform may make a file only when it is asked for it.
    const patient = api.with({ transport: api.options.transport.waiting("long") });
    const response = await (buffers && !output ? api : patient).send({ ...request, download: sinkFor });
    onChunk?.(response.body);
    if (!streamed) return response;
    check?.end(response.status);
    if (end?.isCutShort) throw cutShort(request);
    await release();
    if (inert) await write(inert.end());
    await file?.commit().catch((error: unknown) => Promise.reject(cannotWrite(String(output), error)));
    if (file) {
      await noteSaved(context.settings.configFolder, String(output));
      say.done(`Saved ${output}`);
    }
  } catch (error) {
    // A reader that has seen enough of a download, as `head` does, is no failure.
    if (!out.closed || request.method !== "GET") throw error;
  } finally {
    await file?.discard();
  }
  return undefined;
}

function cutShort(request: ApiRequest): CliError {
  const message = "the answer was cut short";
  return isRead(request)
    ? new CliError(Exit.temporary, "bad_response", message, { fix: "run it again" })
    : unknownOutcome(`the change may or may not have been made: ${message}`);
}
