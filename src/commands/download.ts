import type { Api, ApiRequest } from "../api/client.ts";
import { htmlAnswer, looksLikeHtml } from "../api/response.ts";
import type { Headers, HttpResponse, Sink } from "../api/transport.ts";
import { CliError, Exit, reasonOf, usageError } from "../errors.ts";
import { beginFile, type PendingFile, regularFileAt } from "../storage/private-file.ts";
import { inertStream } from "../terminal/inert.ts";
import type { Context } from "./context.ts";
import * as flag from "./flags.ts";

export const outputFlag = flag.file("Write the answer to this file, byte for byte; - is stdout");

export interface DownloadOptions {
  output?: string;
  /** Of the file; private unless given, since an answer may hold a secret. */
  mode?: number;
  mustBeJson?: boolean;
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
  const { output, mustBeJson, buffers } = options;
  const file = output && output !== "-" ? await openFile(output, options.mode) : undefined;
  context.holdInterrupts();
  let streamed = false;
  let lastByte: string | undefined;
  let inert: ReturnType<typeof inertStream> | undefined;

  const write = async (data: Buffer | string): Promise<void> => {
    if (file) return file.write(data).catch((error: unknown) => Promise.reject(cannotWrite(output, error)));
    if (!(await out.write(data))) throw new CliError(Exit.failure, "output_closed", "stdout was closed");
  };
  const sinkFor = (headers: Headers): Sink | undefined => {
    if (buffers?.(headers)) return undefined;
    streamed = true;
    if (!file && (system.stdout.isTTY || (mustBeJson && !output))) {
      inert = inertStream(mustBeJson ? "json" : "text");
    }
    return async (chunk) => {
      if (mustBeJson && lastByte === undefined && looksLikeHtml(chunk.toString("latin1", 0, 100))) {
        throw htmlAnswer();
      }
      lastByte =
        chunk
          .toString("latin1", Math.max(0, chunk.length - 100))
          .trimEnd()
          .at(-1) ?? lastByte;
      await write(inert?.next(chunk) ?? chunk);
    };
  };

  try {
    const response = await api.send({ ...request, download: sinkFor });
    if (!streamed) return response;
    if (mustBeJson && lastByte !== "}") {
      throw new CliError(Exit.temporary, "bad_response", "the answer is not JSON, or was cut short");
    }
    if (inert) await write(inert.end());
    await file?.commit().catch((error: unknown) => Promise.reject(cannotWrite(output, error)));
    if (file) say.done(`Saved ${output}`);
  } catch (error) {
    // A reader that has seen enough of a download, as `head` does, is no failure.
    if (!out.closed || request.method !== "GET") throw error;
  } finally {
    await file?.discard();
  }
  return undefined;
}

function cannotWrite(path: string | undefined, error: unknown): CliError {
  return new CliError(Exit.failure, "output_failed", `cannot write ${path}: ${reasonOf(error)}`);
}

async function openFile(path: string, mode?: number): Promise<PendingFile> {
  try {
    return await beginFile((await regularFileAt(path)).path, mode);
  } catch (error) {
    throw usageError(cannotWrite(path, error).message);
  }
}
