import type { Finding } from "../../api/findings.ts";
import { CliError, toCliError } from "../../errors.ts";
import { fromBytes } from "../../input/text.ts";
import { inertLine } from "../../terminal/inert.ts";
import { textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";
import { lineIn, locationsOf, mainFileOf, packageOf } from "../findings/location.ts";
import { quotedLines } from "./lines.ts";
import { type LocalFile, obstacle, type Place } from "./work-tree.ts";

const CONTEXT_LINES = 3;
const MAX_LOCATIONS = 10;
const MAX_LINES = 60;
/** A minified file is one line. */
const MAX_LINE_LENGTH = 400;

/** The flawed lines at one of a finding's locations. */
export interface Frame {
  /** From the checkout's root if the file is there, and otherwise as reported. */
  path: string;
  line?: number;
  /** Why the checkout's file cannot be read, if it cannot. */
  absence?: string;
  /** The platform's label, and why the lines are not the checkout's. */
  remarks: string[];
  /** Numbered, with the flawed ones marked. Empty if no lines are known. */
  text: string;
}

interface Location {
  file: string;
  line?: number;
  count: number;
  quoted: string[];
  label: string;
}

function locationsIn(finding: Finding): Location[] {
  const all = locationsOf(finding);
  const main = {
    file: mainFileOf(finding) ?? packageOf(finding).manifest,
    start_line: lineIn(finding),
    snippet: finding.code_before,
  };
  return (all.length > 0 ? all.slice(0, MAX_LOCATIONS) : [main]).flatMap((one: Record<string, unknown>) => {
    const [file, quoted] = [textOf(one.file).trim(), quotedLines(textOf(one.snippet || one.fix_before))];
    const line = Math.trunc(Number(one.start_line)) > 0 ? Math.trunc(Number(one.start_line)) : undefined;
    const count = quoted.length || Math.max(1, Number(one.end_line) - Number(line) + 1 || 1);
    return file || quoted.length > 0 ? { file, line, count, quoted, label: textOf(one.label) } : [];
  });
}

/** The checkout's lines where it has them, and otherwise the reported ones. */
export function framesOf(finding: Finding, tree?: Place): Frame[] {
  return locationsIn(finding).map((location) => {
    const { file, line, quoted, label } = location;
    const reported = {
      path: file,
      line,
      remarks: present([label]),
      text: numbered(quoted, line ?? 1, line ?? 1, quoted.length),
    };
    if (!tree) return reported;
    let local: LocalFile | undefined;
    try {
      if (tree instanceof CliError) throw tree;
      local = tree.open(file);
      return localFrame(local, location);
    } catch (error) {
      const why = toCliError(error).message;
      const remarks = present([label, quoted.length > 0 ? `as reported, since ${why}` : !!line && why]);
      return { ...reported, remarks, ...(local ? { path: local.path } : { absence: why }) };
    }
  });
}

function localFrame({ path, lines }: LocalFile, { line, count, quoted, label }: Location): Frame {
  const frame = { path, remarks: present([label]) };
  if (!line && quoted.length === 0) return { ...frame, text: "" };
  const places =
    line && line <= lines.all.length && lines.has(quoted, line - 1) ? [line - 1] : lines.find(quoted, 2);
  const [at] = places;
  if (at === undefined) throw obstacle("the file no longer has these lines");
  if (places.length > 1) throw obstacle("the file has these lines at several places");
  const first = Math.max(0, at - CONTEXT_LINES);
  const shown = lines.all.slice(first, at + count + CONTEXT_LINES);
  return { ...frame, line: at + 1, text: numbered(shown, first + 1, at + 1, count) };
}

function numbered(lines: string[], first: number, flawed: number, count: number): string {
  const shown = lines.slice(0, MAX_LINES);
  const width = String(first + shown.length - 1).length;
  const rows = shown.map((bytes, index) => {
    const [number, text] = [first + index, fromBytes(bytes).trimEnd()];
    const mark = number >= flawed && number < flawed + count ? ">" : " ";
    const code =
      text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH).replace(/\S*$/, "")}…` : text;
    return `${mark} ${String(number).padStart(width)} | ${code}`.trimEnd();
  });
  return present([
    ...rows,
    lines.length > MAX_LINES && `  … and ${lines.length - MAX_LINES} more lines`,
  ]).join("\n");
}

/** Each frame under its caption: "src/a.js:5 (the query)". */
export function codeOf(frames: Frame[]): string {
  const captioned = ({ path, line, remarks, text }: Frame): string => {
    const caption = present([
      present([path, line && String(line)]).join(":"),
      remarks.length > 0 && `(${remarks.join("; ")})`,
    ]);
    return present([inertLine(caption.join(" ")), text]).join("\n");
  };
  return frames.map(captioned).join("\n\n");
}
