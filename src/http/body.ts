import { PassThrough, type Transform } from "node:stream";
import { CliError, Exit, reasonOf } from "../errors.ts";
import type { Share } from "./allowance.ts";

export const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const MAX_SALVAGED_BYTES = 1024 * 1024;

/** Takes a body a chunk at a time. Where it returns a promise, the next chunk waits for that. */
export type Sink = (chunk: Buffer) => Promise<void> | void;

export interface BodyReader {
  write: Sink;
  /** Resolves with the body, which is empty if it went to a download. */
  end(): Promise<Buffer>;
  /** What has been read of a body that will not end well, if that is short. */
  soFar(): Buffer | undefined;
}

/** Reads the body of an answer into a download, or into a share of memory. Both get it decoded, and so do the limits. */
export function readBody(contentEncoding: unknown, into: Sink | Share): BodyReader {
  const plain =
    typeof into === "function"
      ? { write: into, end: async () => Buffer.alloc(0), soFar: () => undefined }
      : collector(into);
  const encodings = String(contentEncoding).match(/\b(gzip|deflate|br|zstd)\b/gi) ?? [];
  return encodings.reduce((inner, encoding) => decoder(encoding.toLowerCase(), inner), plain);
}

function collector(share: Share): BodyReader {
  const { chunks } = share;
  let size = 0;
  return {
    write(chunk) {
      size += chunk.length;
      if (size > MAX_RESPONSE_BYTES) {
        throw new CliError(Exit.failure, "response_too_large", "the answer is over the limit of 64 MiB");
      }
      return share.add(chunk);
    },
    end: async () => (chunks.length === 1 && chunks[0]) || Buffer.concat(chunks),
    soFar: () => (size <= MAX_SALVAGED_BYTES ? Buffer.concat(chunks) : undefined),
  };
}

/** A proxy may add an encoding that we did not ask for. The stream starts with the first byte: a 204 has none. */
function decoder(encoding: string, inner: BodyReader): BodyReader {
  let opened: { stream: Transform; drained: Promise<void> } | undefined;
  const drain = async (stream: Transform): Promise<void> => {
    try {
      for await (const chunk of stream) await inner.write(chunk);
    } catch (error) {
      if (error instanceof CliError) throw error;
      const message = `the answer is damaged or cut short (${encoding}: ${reasonOf(error)})`;
      throw new CliError(Exit.temporary, "bad_response", message);
    }
  };
  return {
    async write(chunk) {
      if (!opened) {
        const stream = await decompressor(encoding, chunk);
        opened = { stream, drained: drain(stream) };
      }
      const { stream, drained } = opened;
      await Promise.race([new Promise((resolve) => stream.write(chunk, resolve)), drained]);
    },
    async end() {
      opened?.stream.end();
      await opened?.drained;
      return inner.end();
    },
    soFar: inner.soFar,
  };
}

async function decompressor(encoding: string, [first = 0, second]: Buffer): Promise<Transform> {
  // A proxy may decode a body and leave the header on. No compressed one starts like a JSON object.
  if ((first === 0x7b && second === 0x22) || (encoding === "gzip" && first !== 0x1f))
    return new PassThrough();
  const zlib: typeof import("node:zlib") & { createZstdDecompress?(): Transform } = await import("node:zlib");
  if (encoding === "gzip") return zlib.createGunzip();
  if (encoding === "br") return zlib.createBrotliDecompress();
  // Some servers leave out the zlib header, whose low bits are 8.
  if (encoding === "deflate") return (first & 0x0f) === 8 ? zlib.createInflate() : zlib.createInflateRaw();
  if (zlib.createZstdDecompress) return zlib.createZstdDecompress();
  throw new CliError(Exit.failure, "bad_response", "the answer is compressed with zstd, which needs Node 22");
}
