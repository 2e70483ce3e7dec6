import { asBytes } from "../../input/text.ts";

// Finding some lines in a file. Text is held as Latin-1, a character for each byte, so that no byte of a file changes.

const BOM = asBytes("\uFEFF");

/** Only ASCII blanks count. `trim` would also cut the byte A0 from a character. */
const INDENT = /^[ \t]*/;

function trimEnd(line: string): string {
  let end = line.length;
  while (end > 0 && " \t\r\n".includes(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

const indentOf = (line: string): string => INDENT.exec(line)?.[0] ?? "";

export const bare = (line: string): string => trimEnd(line).replace(INDENT, "");

/** The lines of a quoted piece of code, without their ends and without the blank lines around it. */
export function quotedLines(text: string): string[] {
  const lines = asBytes(text).split(/\r?\n/);
  return lines.slice(lines.findIndex(bare), lines.findLastIndex(bare) + 1);
}

/** A file's lines, each with its own line end. */
export class Lines {
  readonly mark: string;
  readonly all: string[];
  readonly #bare: string;

  constructor(readonly bytes: string) {
    this.mark = bytes.startsWith(BOM) ? BOM : "";
    this.all = bytes.slice(this.mark.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
    this.#bare = `\n${this.all.map(bare).join("\n")}\n`;
  }

  /** The index of each place that has these lines, whatever their indentation and line ends. It stops at `most`. */
  find(wanted: string[], most: number): number[] {
    const sought = `\n${wanted.map(bare).join("\n")}\n`;
    const places: number[] = [];
    let at = wanted.some(bare) ? this.#bare.indexOf(sought) : -1;
    for (; at >= 0 && places.length < most; at = this.#bare.indexOf(sought, at + 1))
      places.push(this.#bare.slice(0, at).split("\n").length - 1);
    return places;
  }

  has(wanted: string[], at: number): boolean {
    return wanted.every((line, index) => bare(line) === bare(this.all[at + index] ?? "\0"));
  }

  /** Like `has`, but the indentation counts. */
  hasExactly(wanted: string[], at: number): boolean {
    return wanted.every((line, index) => isSameLine(line, this.all[at + index] ?? "\0"));
  }

  /**
   * Gives `lines` the indentation that the file has at `at`, where it has `quoted`. The quote may have lost the same
   * blanks on every line, or only those of its first. Unset for any other difference, or if it could be either.
   */
  indented(lines: string[], quoted: string[], at: number): string[] | undefined {
    const lost = quoted.flatMap((line, index) => {
      const [own, theirs] = [indentOf(this.all[at + index] ?? ""), indentOf(line)];
      return bare(line) ? (own.endsWith(theirs) ? own.slice(0, own.length - theirs.length) : null) : [];
    });
    const [first, ...rest] = lost;
    if (typeof first !== "string") return undefined;
    const later = lines.slice(1).filter(bare);
    if (first && rest.length === 0 && later.length > 0 && later.every((line) => line.startsWith(first)))
      return undefined;
    if (rest.every((one) => one === first)) return lines.map((line) => (bare(line) ? first + line : line));
    return rest.every((one) => one === "")
      ? lines.map((line, index) => (index === 0 ? first + line : line))
      : undefined;
  }
}

export const isSameLine = (one: string, other: string): boolean => trimEnd(one) === trimEnd(other);
