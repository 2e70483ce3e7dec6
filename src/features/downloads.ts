import { CliError, Exit } from "../errors.ts";
import { failureIn, htmlAnswer } from "../http/response.ts";
import { isRecord, parseJson } from "../input/json.ts";

/** Its methods throw as soon as the content is known to be wrong. */
export interface ContentCheck {
  /** Until then nothing is passed on, so that an error in place of the content never reaches stdout. */
  readonly isPromising: boolean;
  /** Set if the content is JSON, which is made inert even in a pipe. */
  readonly isJson?: boolean;
  write(chunk: Buffer): void;
  end(status: number): void;
}

/** How each kind starts. `lines` is an export of records, and `file` may hold anything, even a web page. */
const STARTS = {
  pdf: /^%PDF-/,
  zip: /^PK/,
  json: /^(\xEF\xBB\xBF)?\s*[{[]/,
  lines: /^(?!\s*\{\s*"(data|pagination)"\s*:\s*(\[|\{\s*"page"))/,
  text: /^/,
  binary: /^/,
  file: /^/,
};

export type FileKind = keyof typeof STARTS;

export const isBinary = (kind: FileKind): boolean => /^(pdf|zip|binary)$/.test(kind);

/** An error in place of a file is shorter than this. */
const HEAD_BYTES = 2048;

/** Judges a download by its first bytes. The transport sees to it that the rest arrives. */
export function fileCheck(kind: FileKind): ContentCheck {
  let head = "";
  const judge = (): void => {
    if (kind === "file") return;
    if (/^\s*<(!doctype html|html)/i.test(head)) throw htmlAnswer();
    const said = parseJson(Buffer.from(head, "latin1").toString());
    const isError = isRecord(said) && !("id" in said) && ("error" in said || "detail" in said);
    if (!isError && STARTS[kind].test(head) && !(kind === "json" && /^\s*\{\s*\}\s*$/.test(head))) return;
    const why = isError
      ? (failureIn(said) ?? String(said.detail))
      : head === ""
        ? "it is empty"
        : "it starts otherwise";
    const what = kind === "lines" ? "the whole export" : `the ${kind === "binary" ? "" : `${kind} `}file`;
    throw new CliError(Exit.failure, "bad_response", `the answer is not ${what}: ${why}`);
  };
  return {
    get isPromising() {
      return head.length >= HEAD_BYTES;
    },
    write(chunk) {
      if (head.length >= HEAD_BYTES) return;
      head += chunk.toString("latin1", 0, HEAD_BYTES);
      if (head.length >= HEAD_BYTES) judge();
    },
    end(status) {
      if (status === 202) throw notReady("the file");
      if (head.length < HEAD_BYTES) judge();
    },
  };
}

export function notReady(what: string): CliError {
  const message = `the platform is still making ${what} (it answered 202)`;
  return new CliError(Exit.temporary, "not_ready", message, { status: 202, fix: "run it again in a moment" });
}
