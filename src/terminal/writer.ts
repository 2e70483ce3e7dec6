import { CliError, Exit, reasonOf, systemCode } from "../errors.ts";
import type { OutputStream } from "../system.ts";

/** Writes to a stream at the reader's pace, and notices when the reader has gone. */
export class Writer {
  /** The reader went away, as `head` does. That is not an error in itself. */
  closed = false;

  constructor(private readonly stream: OutputStream) {
    // Failures arrive through each write's callback.
    stream.on("error", () => {});
  }

  /** Resolves with whether the data was handed over. */
  write(data: string | Buffer): Promise<boolean> {
    if (this.closed) return Promise.resolve(false);
    return new Promise((resolve, reject) => {
      this.stream.write(data, (error) => {
        this.closed ||= /EPIPE|ECONNRESET|ENOTCONN|EOF|ERR_STREAM_DESTROYED/.test(systemCode(error) ?? "");
        if (!error || this.closed) resolve(!error);
        else {
          reject(new CliError(Exit.failure, "output_failed", `cannot write the output: ${reasonOf(error)}`));
        }
      });
    });
  }
}
