import { writeSync } from "node:fs";
import { open, rm, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { cannotWrite } from "../../errors.ts";

export interface ScratchFile {
  write(bytes: Buffer, position: number): void;
  /** All of it, from the start. Destroying one stream leaves the file open for the next. */
  read(): Readable;
  close(): Promise<void>;
}

const PIECE_BYTES = 64 * 1024;

/** A private file that loses its name before it holds anything, so that even a killed run leaves nothing. */
export async function scratchFile(): Promise<ScratchFile> {
  const path = join(tmpdir(), `.pentestctl-${crypto.randomUUID()}.tmp`);
  const unwritable = (error: unknown): never => {
    throw cannotWrite(`the archive in ${tmpdir()}`, error);
  };
  const handle = await open(path, "wx+", 0o600).catch(unwritable);
  const keepsName = await unlink(path).then(
    () => false,
    () => true,
  );
  async function* pieces(): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(PIECE_BYTES), { position });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
  return {
    write(bytes, position) {
      try {
        for (let done = 0; done < bytes.length; ) {
          done += writeSync(handle.fd, bytes, done, bytes.length - done, position + done);
        }
      } catch (error) {
        unwritable(error);
      }
    },
    read: () => Readable.from(pieces(), { objectMode: false }),
    async close() {
      await handle.close();
      if (keepsName) await rm(path, { force: true });
    },
  };
}
