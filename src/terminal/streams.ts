import { fstatSync, writeFileSync } from "node:fs";
import { Writable } from "node:stream";
import type { OutputStream } from "../system.ts";

const USUAL_SIZE = { columns: 80, rows: 24 };

/** The process's stdout or stderr, mended where Node's own stream cannot be trusted. */
export function openOutput(descriptor: 1 | 2): OutputStream {
  const stream = descriptor === 1 ? process.stdout : process.stderr;
  if (stream.isTTY) return withSize(stream);
  const kind = fstatSync(descriptor);
  return kind.isFile() || kind.isCharacterDevice() || kind.isBlockDevice() ? fileStream(descriptor) : stream;
}

/** Node's stream for a file calls `write` once, and takes a short write for a whole one. */
function fileStream(descriptor: number): Writable {
  return new Writable({
    write(chunk: Buffer, _, done) {
      try {
        writeFileSync(descriptor, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}

/** A terminal without a window, as under `script` or `docker run -t`, has 0 columns, and ora divides by them. */
function withSize(terminal: NodeJS.WriteStream): NodeJS.WriteStream {
  for (const side of ["columns", "rows"] as const) {
    let size = terminal[side];
    Object.defineProperty(terminal, side, {
      get: () => size || USUAL_SIZE[side],
      set(resized: number) {
        size = resized;
      },
    });
  }
  return terminal;
}
