// Findings quote attack payloads. These functions make remote text harmless wherever it is written.

/** Control characters, line separators, and the marks that reverse the direction of text. */
const ACTIVE = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
/** `##[…]`, `##vso[…]` and `##teamcity[…]` are commands to CI runners, anywhere in a line. */
const RUNNER_COMMAND = /##(?=\w{0,12}\[)/g;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export const unicodeEscape = (char: string): string =>
  `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line, with everything active spelled out. */
export function inertLine(text: string): string {
  return (
    text
      .replace(ACTIVE, (char) => NAMED[char] ?? unicodeEscape(char))
      .replace(RUNNER_COMMAND, "##\\")
      // GitHub Actions runs a line that starts with `::`.
      .replace(/^(\s*)::/, "$1\\::")
  );
}

/** Like `inertLine`, but line breaks and tabs stay. */
export function inertText(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => line.split("\t").map(inertLine).join("\t"))
    .join("\n");
}

/** The same JSON value, written with escapes for whatever is active. */
export function inertJson(json: string): string {
  return json
    .replace(/[\u007F-\u009F\u2028\u2029\u202A-\u202E\u2066-\u2069]/g, unicodeEscape)
    .replace(RUNNER_COMMAND, "#\\u0023");
}

/** A spreadsheet cell that is not taken for a formula. A leading quote could hide one, or swallow tabs. */
export function inertCell(text: string): string {
  const line = inertLine(text);
  return /^\s*[=+\-@"＝＋－＠]/.test(line) && !/^[+-]?[\d.]+$/.test(line) ? `'${line}` : line;
}

/** Text that Markdown shows as it is: no markup, HTML, link, mention or table border. */
export function inertMarkdown(text: string): string {
  return inertLine(text)
    .replace(/[\\`*[\]|~#@$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/&/g, "&amp;")
    .replace(/</g, "&lt;")
    .replace(/>/g, "&gt;");
}

/** `inertJson` or `inertText` for a download, whose chunks may split a character or a command. */
export function inertStream(kind: "json" | "text"): { next(chunk: Buffer): string; end(): string } {
  const inert = kind === "json" ? inertJson : inertText;
  const decoder = new TextDecoder();
  let held = "";
  return {
    next(chunk) {
      const text = held + decoder.decode(chunk, { stream: true });
      held = text.slice(-16).match(/(#{1,2}\w{0,12}|\r|\n\s*:?)$/)?.[0] ?? "";
      return inert(text.slice(0, text.length - held.length));
    },
    end: () => inert(held + decoder.decode()),
  };
}
