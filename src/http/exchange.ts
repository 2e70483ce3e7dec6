import type { Readable } from "node:stream";
import { CliError, Exit, interruption } from "../errors.ts";
import type { Share } from "./allowance.ts";
import { type BodyReader, readBody } from "./body.ts";
import type { Controller, Link } from "./link.ts";
import { explainNetworkError } from "./network-error.ts";
import type { Headers, HttpRequest, HttpResponse } from "./transport.ts";

/** One request and its whole answer, within one time limit. */
export function exchange(
  link: Link,
  { method, url, headers, body, upload, signal, download, onHead }: HttpRequest,
  timeoutMs: number,
  share: Share,
  onSent?: () => void,
): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    let controller: Controller | undefined;
    let failure: CliError | undefined;
    let head = { status: 0, headers: {} as Headers };
    let reader: BodyReader;
    let isDownload = false;
    let draining: Promise<void> = Promise.resolve();
    let timer: NodeJS.Timeout | undefined;
    let deadline = 0;
    let bytesToCome = Number.NaN;

    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
    };
    const fail = (cause: unknown): void => {
      if (failure) return;
      failure = explainNetworkError(cause, controller !== undefined, url, link);
      if (head.status >= 200 && head.status < 300) failure.details.unreadAnswer = reader.soFar();
      release();
      controller?.abort(failure);
      reject(failure);
    };
    const interrupt = (): void => fail(interruption());
    const startTimer = (ms = timeoutMs): void => {
      const what = head.status ? "finish its answer" : "answer";
      const message = `${url.host} did not ${what} within ${timeoutMs / 1000} s (--timeout)`;
      clearTimeout(timer);
      timer = setTimeout(() => fail(new CliError(Exit.temporary, "timeout", message)), ms);
      deadline = Date.now() + ms;
    };

    async function* paced(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        if (failure || head.status) return;
        startTimer();
        yield chunk;
      }
    }
    // undici takes any async iterable, although its types name only streams.
    const payload = upload ? (paced(upload) as unknown as Readable) : body;

    if (signal?.aborted) return interrupt();
    signal?.addEventListener("abort", interrupt);
    startTimer();
    link.dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body: payload },
      {
        // Called just before the first byte is written, so aborting here still sends nothing.
        onRequestStart(started) {
          controller = started;
          if (failure) started.abort(failure);
          else if (onSent) setImmediate(onSent);
        },
        onResponseStart(_, status, responseHeaders) {
          head = { status, headers: responseHeaders };
          bytesToCome = Number(responseHeaders["content-length"]);
          onHead?.(status, responseHeaders);
          const sink = status >= 200 && status < 300 ? download?.(responseHeaders) : undefined;
          isDownload = !!sink;
          reader = readBody(responseHeaders["content-encoding"], sink ?? share);
        },
        onResponseData(flow, chunk) {
          // undici passes an empty chunk on every resume; pausing for that would never end.
          if (chunk.length === 0) return;
          try {
            bytesToCome -= chunk.length;
            const written = reader.write(chunk);
            if (!written) return;
            // If it is paused on the last bytes, undici takes a connection that then closes for a broken one.
            if (bytesToCome !== 0) flow.pause();
            // The time that we make the server wait is not held against it.
            const left = isDownload ? timeoutMs : deadline - Date.now();
            clearTimeout(timer);
            draining = written.then(() => {
              if (failure) return;
              startTimer(left);
              flow.resume();
            }, fail);
          } catch (error) {
            fail(error);
          }
        },
        onResponseEnd() {
          draining
            .then(() => (failure ? undefined : reader.end()))
            .then((body = Buffer.alloc(0)) => {
              release();
              resolve({ ...head, body });
            }, fail);
        },
        onResponseError: (_, error) => fail(error),
      },
    );
  });
}
