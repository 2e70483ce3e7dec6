import { constants, crc32, deflateRawSync } from "node:zlib";

export interface ZipWriter {
  add(path: string, size: number, pieces: AsyncIterable<Buffer>): Promise<void>;
  /** Returns the size of the whole. */
  end(): number;
}

const LOCAL_HEADER_BYTES = 30;
const VERSION = 20;
const MADE_ON_UNIX = 3 << 8;
const NAMES_IN_UTF8 = 1 << 11;
const [STORED, DEFLATED] = [0, 8];
/** 1 January 1980: without times, the same files make the same bytes. */
const FIRST_DAY = 0x21;
const PLAIN_FILE = 0o100644 * 2 ** 16;

/**
 * The limits keep an archive within plain ZIP, which is little to write. yazl builds five streams for each
 * file, and for 20,000 files that alone takes all the memory that a run may use.
 */
export function zipWriter(write: (bytes: Buffer, position: number) => void): ZipWriter {
  const directory: string[] = [];
  let position = 0;
  const append = (bytes: Buffer): void => {
    write(bytes, position);
    position += bytes.length;
  };
  return {
    async add(path, size, pieces) {
      const name = Buffer.from(path);
      const start = position;
      const dataStart = start + LOCAL_HEADER_BYTES + name.length;
      position = dataStart;
      let sum = 0;
      let left = size;
      for await (const piece of pieces) {
        sum = crc32(piece, sum);
        left -= piece.length;
        // Pieces that end in a flush join up to one stream.
        append(
          deflateRawSync(piece, { finishFlush: left > 0 ? constants.Z_SYNC_FLUSH : constants.Z_FINISH }),
        );
      }
      const facts = [
        shorts(VERSION, NAMES_IN_UTF8, size > 0 ? DEFLATED : STORED, 0, FIRST_DAY),
        longs(sum, position - dataStart, size),
        shorts(name.length, 0),
      ];
      write(Buffer.concat([longs(0x04034b50), ...facts, name]), start);
      const record = [longs(0x02014b50), shorts(MADE_ON_UNIX | VERSION), ...facts, shorts(0, 0, 0)];
      // As text, because a small buffer would keep alive the whole pool that it was cut from.
      directory.push(Buffer.concat([...record, longs(PLAIN_FILE, start), name]).toString("latin1"));
    },
    end() {
      const start = position;
      append(Buffer.from(directory.join(""), "latin1"));
      const counts = shorts(0, 0, directory.length, directory.length);
      append(Buffer.concat([longs(0x06054b50), counts, longs(position - start, start), shorts(0)]));
      return position;
    },
  };
}

const numbersOf =
  (width: number) =>
  (...values: number[]): Buffer => {
    const bytes = Buffer.allocUnsafe(values.length * width);
    for (const [index, value] of values.entries()) bytes.writeUIntLE(value, index * width, width);
    return bytes;
  };
const shorts = numbersOf(2);
const longs = numbersOf(4);
