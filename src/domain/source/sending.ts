import { completeUpload, deleteUpload, putBytes, requestUpload } from "../../api/uploads.ts";
import { CliError, Exit, failedWith, isGone, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { poll } from "../../http/polling.ts";
import { isSecure, parseUrl } from "../../input/url.ts";
import type { Archive } from "./archive.ts";

const PUT_TRIES = 3;
const MAX_CHECK_MS = 5 * 60_000;

export interface SendOptions {
  name: string;
  /** It may refuse the storage's address. */
  admit(url: URL): void;
  onProgress(done: number, total: number): void;
}

/** Uploads an archive, and resolves with its id once the platform has checked it. A failure leaves no upload behind. */
export async function sendArchive(api: Api, archive: Archive, options: SendOptions): Promise<string> {
  const slot = await requestUpload(api, options.name, archive.size).catch(failBeforePurchase);
  try {
    const url = storageAt(slot.signed_url);
    options.admit(url);
    await put(api, { url, token: slot.token }, archive, options);
    return await whenChecked(api, slot.upload_id);
  } catch (error) {
    await discardUpload(api, slot.upload_id);
    return failBeforePurchase(error);
  }
}

/** Resolves with whether it is gone. It is tried after Ctrl-C too. */
export function discardUpload(api: Api, id: string): Promise<boolean> {
  return deleteUpload(api.quietly.with({ signal: undefined, tries: 1 }), id).then(() => true, isGone);
}

/** Whatever became of an upload, no scan has been asked for, so it is safe to start over. */
function failBeforePurchase(error: unknown): never {
  if (!failedWith(error, Exit.unknownOutcome)) throw error;
  const cause = toCliError(error.cause ?? error);
  const exit = cause.exit === Exit.temporary ? Exit.temporary : Exit.failure;
  throw new CliError(exit, "upload_failed", `the upload failed, and nothing was bought: ${cause.message}`);
}

function storageAt(address: string): URL {
  const url = parseUrl(address);
  if (url && isSecure(url) && !url.username && !url.password) return url;
  const message = `the platform names a storage at ${url?.origin ?? "no valid address"}, and source goes only over https`;
  throw new CliError(Exit.failure, "bad_response", message);
}

/** The same bytes go to the same place, so another try cannot make a second upload. */
async function put(
  api: Api,
  storage: Parameters<typeof putBytes>[1],
  archive: Archive,
  { onProgress }: SendOptions,
): Promise<void> {
  async function* bytes(): AsyncGenerator<Buffer> {
    let done = 0;
    for await (const chunk of archive.open()) {
      yield chunk;
      done += chunk.length;
      onProgress(done, archive.size);
    }
  }
  let tried = 0;
  await poll(api, { pauseMs: () => tried * 1000 }, async () => {
    tried++;
    try {
      await putBytes(api, storage, archive.size, bytes());
      return true;
    } catch (error) {
      // An earlier try has arrived after all. The platform's check will tell if it is whole.
      if (tried > 1 && toCliError(error).details.status === 409) return true;
      if (tried === PUT_TRIES || !failedWith(error, Exit.temporary)) throw error;
      return false;
    }
  });
}

async function whenChecked(api: Api, id: string): Promise<string> {
  const deadline = api.options.clock.now() + MAX_CHECK_MS;
  const pauseMs = (index: number): number => Math.min(500 * 2 ** index, 5000);
  const checked = await poll(api, { pauseMs, deadline }, () => completeUpload(api, id));
  if (checked) return checked;
  const message = "the platform did not finish checking the upload within 5 minutes, and nothing was bought";
  throw new CliError(Exit.temporary, "wait_timed_out", message);
}
