import { FILE_HEADERS_ONLY, formatPatch, parsePatch, type StructuredPatch, structuredPatch } from "diff";
import type { Finding } from "../../api/findings.ts";
import { reasonOf } from "../../errors.ts";
import { asBytes, fromBytes } from "../../input/text.ts";
import { textOf } from "../../terminal/view.ts";
import { lineIn, locationsOf, mainFileOf } from "../findings/location.ts";
import { quotedLines } from "./lines.ts";
import { obstacle } from "./work-tree.ts";

// The fix that the platform suggests, which comes in one of three forms.

/** Comparing two texts takes quadratic time at worst. */
const MAX_LINES = 2000;

export interface Replacement {
  /** As the platform names it. */
  file: string;
  /** Where the old lines were when they were scanned. */
  line?: number;
  before: string[];
  after: string[];
}

/** `code_locations[].fix_before` and `fix_after`, or else `code_before` and `code_after`. */
function pairsIn(finding: Finding): Replacement[] {
  const pair = (file: unknown, line: unknown, before: unknown, after: unknown): Replacement[] =>
    typeof before === "string" && typeof after === "string" && before !== after
      ? [
          {
            file: textOf(file).trim(),
            line: Number(line) || undefined,
            before: quotedLines(before),
            after: quotedLines(after),
          },
        ]
      : [];
  const file = textOf(finding.code_file) || mainFileOf(finding);
  const located = locationsOf(finding).flatMap((one) =>
    pair(one.file ?? file, one.start_line, one.fix_before ?? (one.fix_after ? "" : undefined), one.fix_after),
  );
  // An empty `code_after` is more likely a blank field than a deletion.
  return located.length > 0
    ? located
    : pair(file, lineIn(finding), finding.code_before ?? "", finding.code_after || undefined);
}

function hunksIn(finding: Finding): Replacement[] {
  let patches: StructuredPatch[];
  try {
    patches = parsePatch(textOf(finding.code_diff).replaceAll("\r\n", "\n"));
  } catch (error) {
    throw obstacle(`its diff cannot be read: ${reasonOf(error)}`);
  }
  return patches.flatMap(({ oldFileName, newFileName, newMode, hunks }) => {
    const [from, to] = [oldFileName, newFileName].map((name) => name?.replace(/^[ab]\//, ""));
    if (hunks.length === 0 && !from) throw obstacle("its diff cannot be read: it has no @@ line");
    if (from !== to || newMode || hunks.length === 0)
      throw obstacle("its diff adds, deletes, renames or changes the mode of a file");
    return hunks.map(({ oldStart, lines }) => {
      const without = (sign: string): string[] =>
        lines.filter((line) => line[0] !== sign && line[0] !== "\\").map((line) => asBytes(line.slice(1)));
      return {
        file: to ?? mainFileOf(finding) ?? "",
        line: oldStart,
        before: without("+"),
        after: without("-"),
      };
    });
  });
}

export const hasSuggestion = (finding: Finding): boolean =>
  pairsIn(finding).length > 0 || textOf(finding.code_diff).trim() !== "";

const lengthOf = (all: Replacement[]): number =>
  all.reduce((sum, { before, after }) => sum + before.length + after.length, 0);

export function replacementsOf(finding: Finding): Replacement[] {
  if (!hasSuggestion(finding)) throw obstacle("the platform suggests no change to the code");
  const pairs = pairsIn(finding);
  const all = pairs.length > 0 ? pairs : hunksIn(finding);
  if (lengthOf(all) > MAX_LINES) throw obstacle(`its suggestion is over the limit of ${MAX_LINES} lines`);
  if (all.some(({ file }) => !file)) throw obstacle("its suggestion names no file");
  return all;
}

/** The suggestion as a diff to read, whatever the checkout has. Empty if there is none. */
export function suggestedDiff(finding: Finding): string {
  const pairs = pairsIn(finding);
  if (pairs.length === 0) return textOf(finding.code_diff);
  if (lengthOf(pairs) > MAX_LINES) return `It is over the limit of ${MAX_LINES} lines. --json has it.`;
  const diffOf = ({ file, line = 1, before, after }: Replacement): string => {
    const [from = "", to = ""] = [before, after].map((lines) =>
      lines.map((one) => `${fromBytes(one)}\n`).join(""),
    );
    const patch = structuredPatch(`a/${file}`, `b/${file}`, from, to, undefined, undefined, {
      context: MAX_LINES,
    });
    const hunks = patch.hunks.map((hunk) => ({ ...hunk, oldStart: line, newStart: line }));
    return formatPatch({ ...patch, hunks }, FILE_HEADERS_ONLY);
  };
  return pairs.map(diffOf).join("");
}
