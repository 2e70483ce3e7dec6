import { CliError, Exit } from "../../errors.ts";
import { isRecord, parseJson } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";
import { htmlAnswer } from "../response.ts";

/** Its methods throw as soon as the content is known to be wrong. */
export interface ContentCheck {
  /** Until then nothing is passed on, so that an error in place of the content never reaches stdout. */
  readonly isPromising: boolean;
  /** Set if the content is JSON, which is made inert even in a pipe. */
  readonly isJson?: boolean;
  /** Set if the format is known, whatever type the answer claims. */
  readonly format?: FileKind;
  write(chunk: Buffer): void;
  end(status: number): void;
}

/** How each kind starts. An export must not be a page of JSON, and `file` may hold anything, even a web page. */
const STARTS = {
  pdf: /^%PDF-/,
  zip: /^PK/,
  json: /^\s*\{\s*"/,
  csv: /^(?!\s*[{[])/,
  ndjson: /^(?!\s*(\[|\{\s*"(data|items)"\s*:\s*\[|\{\s*"pagination"))/,
  text: /^/,
  binary: /^/,
  file: /^/,
};

export type FileKind = keyof typeof STARTS;

export const isBinary = (kind: FileKind): boolean => /^(pdf|zip|binary)$/.test(kind);

/** An error in place of a file is shorter than this. */
const HEAD_BYTES = 2048;

/** Judges a download by its first bytes, and JSON by all of them. */
export async function fileCheck(kind: FileKind): Promise<ContentCheck> {
  const json = kind === "json" ? new (await import("./whole-json.ts")).WholeJson() : undefined;
  let head = Buffer.alloc(0);
  const hasHead = (): boolean => head.length >= HEAD_BYTES;
  return {
    format: /^(pdf|zip|csv|ndjson)$/.test(kind) ? kind : undefined,
    get isPromising() {
      return hasHead();
    },
    write(chunk) {
      if (hasHead()) return json?.write(chunk);
      head = Buffer.concat([head, chunk]);
      if (!hasHead()) return;
      requireStart(kind, head.toString("utf8", 0, HEAD_BYTES));
      json?.write(head);
    },
    end(status) {
      if (status === 202) throw notReady("the file");
      if (!hasHead()) {
        requireStart(kind, head.toString());
        json?.write(head);
      }
      json?.end();
    },
  };
}

function requireStart(kind: FileKind, head: string): void {
  if (kind === "file") return;
  if (/^\s*<(!doctype html|html)/i.test(head)) throw htmlAnswer();
  const said = parseJson(head);
  const error = isRecord(said) && !("id" in said) && textOf(said.error ?? said.detail);
  if (!error && STARTS[kind].test(head)) return;
  const what = kind === "binary" ? "a file" : `a whole ${kind.toUpperCase()} file`;
  const why = error || (head === "" ? "it is empty" : "it starts otherwise");
  throw new CliError(Exit.failure, "bad_response", `the answer is not ${what}: ${why}`);
}

export function notReady(what: string): CliError {
  const message = `the platform is still making ${what} (it answered 202)`;
  return new CliError(Exit.temporary, "not_ready", message, { status: 202, fix: "run it again in a moment" });
}
