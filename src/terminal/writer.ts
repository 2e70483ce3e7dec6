import { type CliError, cannotWrite, systemCode } from "../errors.ts";
import type { OutputStream } from "../system.ts";

const READER_GONE = /EPIPE|ECONNRESET|ENOTCONN|EOF|ERR_STREAM_DESTROYED/;

/** Writes to a stream at the reader's pace, and knows whether all its bytes were written. */
export class Writer {
  /** The reader went away, as `head` does. That is not an error in itself. */
  closed = false;
  /** After one failure every write fails, since the output has a hole. */
  #failure: CliError | undefined;

  constructor(private readonly stream: OutputStream) {
    // Failures arrive through each write's callback.
    stream.on("error", () => {});
  }

  /** Resolves with true once all the data is handed over, and with false if the reader has gone. */
  async write(data: string | Buffer): Promise<boolean> {
    if (!this.closed && !this.#failure) {
      const error = await new Promise((resolve) => this.stream.write(data, resolve));
      if (!error) return true;
      if (READER_GONE.test(systemCode(error) ?? "")) this.closed ||= !this.#failure;
      else this.#failure ??= cannotWrite("the output", error);
    }
    if (this.#failure) throw this.#failure;
    return false;
  }
}
