import { writeSync } from "node:fs";
import { type FileHandle, open, rm, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { cannotWrite, reasonOf } from "../../errors.ts";
import { byPath, type SourceFile } from "./source.ts";

const PIECE_BYTES = 64 * 1024;

interface ArchivedFile extends SourceFile {
  /** Fails if it is encrypted or damaged. */
  read(): Promise<Buffer>;
}

const unwritable = (error: unknown): never => {
  throw cannotWrite(`the archive in ${tmpdir()}`, error);
};

/** The ZIP that is sent. Its private temporary file is unlinked at once, so a killed run leaves nothing. */
export class Archive {
  size = 0;

  private constructor(
    private readonly handle: FileHandle,
    /** Set only if the system refused to unlink the open file. */
    private readonly path: string | undefined,
  ) {}

  static async create(): Promise<Archive> {
    const path = join(tmpdir(), `.pentestctl-${crypto.randomUUID()}.tmp`);
    const handle = await open(path, "wx+", 0o600).catch(unwritable);
    const kept = await unlink(path).catch(() => path);
    return new Archive(handle, kept ?? undefined);
  }

  append(bytes: Uint8Array): void {
    try {
      for (let done = 0; done < bytes.length; ) {
        done += writeSync(this.handle.fd, bytes, done, bytes.length - done, this.size + done);
      }
      this.size += bytes.length;
    } catch (error) {
      unwritable(error);
    }
  }

  /** All its bytes. It may be called again, for a retry. */
  async *open(): AsyncGenerator<Buffer> {
    for (let position = 0; ; ) {
      const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafe(PIECE_BYTES), { position });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  /** Its files by path, of which no more than `most` are listed. */
  async files(most = Infinity): Promise<ArchivedFile[]> {
    const { fromFdPromise } = await import("yauzl");
    const zip = await fromFdPromise(this.handle.fd, { autoClose: false });
    const files: ArchivedFile[] = [];
    for await (const entry of zip.eachEntry()) {
      const { fileName: path, uncompressedSize: size } = entry;
      const read = async (): Promise<Buffer> => {
        if (entry.isEncrypted()) throw new Error(`${path} is encrypted`);
        const bytes = await zip
          .openReadStreamPromise(entry)
          .then(buffer)
          .catch((error: unknown) =>
            Promise.reject(new Error(`${path} cannot be unpacked (${reasonOf(error)})`)),
          );
        if (crc32(bytes) !== entry.crc32) throw new Error(`${path} does not match its checksum`);
        return bytes;
      };
      if (!path.endsWith("/") && files.push({ path, size, read }) >= most) break;
    }
    return files.sort(byPath);
  }

  async close(): Promise<void> {
    await this.handle.close();
    if (this.path) await rm(this.path, { force: true });
  }
}
