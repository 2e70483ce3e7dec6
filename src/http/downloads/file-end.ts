// A server that dies, or a proxy behind which it did, may end an answer as if it were whole. Most formats tell.

/** Sees every byte of a file, and keeps few. */
interface Ending {
  write(chunk: Buffer): void;
  isReached(): boolean;
}

const [QUOTE, BACKSLASH, COMMA, NEWLINE] = [0x22, 0x5c, 0x2c, 0x0a];
/** The last record of a ZIP file, without its comment of up to 64 KiB. */
const ZIP_END_BYTES = 22;
const TAIL_BYTES = ZIP_END_BYTES + 2 ** 16;
/** Enough to tell a format, and the outermost element of XML. */
const HEAD_BYTES = 2048;

/** Follows a download, and tells afterwards whether it stops before the end that its format has. */
export class EndCheck {
  #head = Buffer.alloc(0);
  #ending: Ending | undefined;

  /** `type` is a media type, or a kind of file. */
  constructor(private readonly type: string) {}

  write(chunk: Buffer): void {
    const isKnown = this.#head.length >= HEAD_BYTES;
    if (!isKnown) {
      this.#head = Buffer.concat([this.#head, chunk]);
      this.#ending = endingOf(this.#head.toString("latin1", 0, HEAD_BYTES), this.type);
    }
    this.#ending?.write(isKnown ? chunk : this.#head);
  }

  get isCutShort(): boolean {
    return this.#ending?.isReached() === false;
  }
}

function endingOf(start: string, type: string): Ending | undefined {
  // Readers allow a little rubbish after the mark. An object there begins a further part.
  if (start.startsWith("%PDF-")) return byTail((tail) => /%%EOF(?!.*\bobj\b).{0,1024}$/s.test(tail));
  if (start.startsWith("PK\x03\x04")) return byTail(endsZip);
  if (start.startsWith("\x89PNG")) return byTail((tail) => tail.includes("IEND\xaeB`\x82"));
  const root = /^<\?xml.*?<([\w:.-]+)/s.exec(start.replace(/<!--.*?(-->|$)/gs, ""))?.[1];
  if (root)
    return byTail((tail) => tail.includes(`</${root}>`) || new RegExp(`<${root}\\b[^<]*/>\\s*$`).test(tail));
  if (/json/i.test(type)) return byBrackets(/ndjson/i.test(type));
  return /csv/i.test(type) ? byLastRow() : undefined;
}

function byTail(ends: (tail: string) => boolean): Ending {
  let tail = "";
  return {
    write(chunk) {
      tail = (tail + chunk.subarray(-TAIL_BYTES).toString("latin1")).slice(-TAIL_BYTES);
    },
    isReached: () => ends(tail),
  };
}

/** Some writers pad with zeros. Anything else after the record means that it belongs to an archive inside. */
function endsZip(tail: string): boolean {
  const at = tail.lastIndexOf("PK\x05\x06");
  const end = Buffer.from(tail.slice(at), "latin1");
  if (at < 0 || end.length < ZIP_END_BYTES) return false;
  const size = ZIP_END_BYTES + end.readUInt16LE(ZIP_END_BYTES - 2);
  return size <= end.length && end.subarray(size).every((byte) => byte === 0);
}

/** JSON. With a document on each line, only the last line has to be followed. */
function byBrackets(isByLine: boolean): Ending {
  let [depth, isInString, isEscaped] = [0, false, false];
  return {
    write(chunk) {
      const start = isByLine ? chunk.lastIndexOf(NEWLINE) + 1 : 0;
      if (start > 0) [depth, isInString, isEscaped] = [0, false, false];
      for (let at = start; at < chunk.length; at++) {
        const byte = chunk[at];
        if (isEscaped) isEscaped = false;
        else if (byte === QUOTE) isInString = !isInString;
        else if (isInString) isEscaped = byte === BACKSLASH;
        else if (byte === 0x5b || byte === 0x7b) depth++;
        else if (byte === 0x5d || byte === 0x7d) depth--;
      }
    },
    isReached: () => depth <= 0 && !isInString,
  };
}

/** The last row need not end its line, but then it has closed its quotes, and is as wide as the header. */
function byLastRow(): Ending {
  let [commas, isQuoted, last] = [0, false, NEWLINE];
  let inHeader: number | undefined;
  return {
    write(chunk) {
      for (let at = 0; at < chunk.length; at++) {
        const byte = chunk[at] ?? 0;
        if (isQuoted) isQuoted = byte !== QUOTE;
        // A quote in the middle of a plain cell opens nothing.
        else if (byte === QUOTE) isQuoted = last === COMMA || last === NEWLINE || last === QUOTE;
        else if (byte === COMMA) commas++;
        else if (byte === NEWLINE) {
          inHeader ??= commas;
          commas = 0;
        }
        last = byte;
      }
    },
    isReached: () => !isQuoted && (last === NEWLINE || commas >= (inHeader ?? 0)),
  };
}
