import { diffArrays, formatPatch, structuredPatch } from "diff";
import type { Finding } from "../../../api/findings.ts";
import { bare, isSameLine, Lines } from "../../../domain/code/lines.ts";
import type { Replacement } from "../../../domain/code/suggestion.ts";
import { type LocalFile, obstacle, type WorkTree } from "../../../domain/code/work-tree.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { distinctBy, groupBy } from "../../../input/grouping.ts";
import { fromBytes } from "../../../input/text.ts";
import { inertText } from "../../../terminal/inert.ts";

// From suggestions to the new content of files. Nothing here writes.

/** Replaces `count` lines of a file, from the index `at`. The new lines have no line ends. */
export interface Edit {
  finding: Finding;
  file: LocalFile;
  at: number;
  count: number;
  lines: string[];
  /** The index of its replacement's first old line, which orders two insertions between the same lines. */
  from: number;
  /** Set if the old lines are not where they were reported: "a.js:2 to line 305". */
  moved?: string;
}

/** The content of a file, a character for each byte. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

/** Empty if the checkout has the fix already. It throws unless every part of the suggestion has one sure place. */
export function editsFor(finding: Finding, all: Replacement[], tree: WorkTree): Edit[] {
  const byFile = groupBy(all, ({ file }) => file);
  return [...byFile].flatMap(([named, replacements]) => {
    const file = tree.open(named);
    return replacements.flatMap((replacement) => {
      const at = locate(file, replacement);
      if (at === undefined) return [];
      const moved =
        replacement.line && replacement.line !== at + 1
          ? `${file.path}:${replacement.line} to line ${at + 1}`
          : undefined;
      return spansAt(file, replacement, at).map((span) => ({ ...span, finding, file, from: at, moved }));
    });
  });
}

type Span = Pick<Edit, "at" | "count" | "lines">;

/** Where a replacement's old lines are, or unset if it has been made already. */
function locate({ path, lines }: LocalFile, replacement: Replacement): number | undefined {
  if (!replacement.before.some(bare))
    throw obstacle(`its suggestion does not say which lines of ${path} it replaces`);
  const places = lines.find(replacement.before, 2);
  if (isApplied(lines, replacement, places)) return undefined;
  const [at, other] = places;
  if (at === undefined) throw obstacle(`${path} does not have the lines that its suggestion replaces`);
  if (other !== undefined)
    throw obstacle(
      `${path} has the lines that its suggestion replaces more than once, at lines ${at + 1} and ${other + 1}`,
    );
  return at;
}

function spansAt({ path, lines }: LocalFile, { before, after }: Replacement, at: number): Span[] {
  const isMisquoted = onlyIndents(before, after) && !lines.hasExactly(before, at);
  const wanted = !isMisquoted && lines.indented(after, before, at);
  if (!wanted) throw obstacle(`${path}:${at + 1} is not indented as in its suggestion`);

  // Only the lines that differ are touched, so the others keep their bytes, and two fixes may share context.
  const spans: Span[] = [];
  let index = at;
  const parts = diffArrays(lines.all.slice(at, at + before.length), wanted, {
    comparator: isSameLine,
  });
  for (const { added, removed, value } of parts) {
    const last = spans.at(-1);
    if (added && last && last.at + last.count === index) last.lines = value;
    else if (added || removed)
      spans.push({ at: index, count: added ? 0 : value.length, lines: added ? value : [] });
    if (!added) index += value.length;
  }
  // Such a character could make the diff that a person approves look like other code.
  const added = spans.flatMap((span) => span.lines).map((line) => `+${fromBytes(line)}`);
  if (added.some((line) => inertText(line) !== line))
    throw obstacle(`its suggestion adds a control character, or a command for a CI runner, to ${path}`);
  return spans;
}

const onlyIndents = (before: string[], after: string[]): boolean =>
  before.map(bare).join("\n") === after.map(bare).join("\n");

/** Shorter lines, such as `verify: true`, may be anywhere in a file for other reasons. */
const MIN_TELLING_LENGTH = 30;

/** Whether the file has the new lines in place of the old. A fix that only adds lines leaves the old ones among them. */
function isApplied(lines: Lines, { before, after, line = 0 }: Replacement, oldPlaces: number[]): boolean {
  if (onlyIndents(before, after))
    return oldPlaces.length === 1 && lines.hasExactly(after, Number(oldPlaces[0]));
  // What is left after a deletion was there before it too.
  if (!after.some(bare) || new Lines(before.join("\n")).find(after, 1).length > 0) return false;
  if (
    line > 0 &&
    lines.has(after, line - 1) &&
    (after.length > before.length || !oldPlaces.includes(line - 1))
  )
    return true;

  const [at, other] = lines.find(after, 2);
  if (at === undefined || other !== undefined) return false;
  if (oldPlaces.length === 0) return after.map(bare).join("").length >= MIN_TELLING_LENGTH;
  return oldPlaces.every((place) => place >= at && place + before.length <= at + after.length);
}

/** It throws if two edits change the same lines in different ways. */
export function changesOf(edits: Edit[]): FileChange[] {
  return [...groupBy(edits, ({ file }) => file.path).values()].flatMap((some) => {
    const ordered = distinctBy(some, ({ at, count, lines }) => JSON.stringify([at, count, lines]));
    const [first] = ordered.sort((a, b) => a.at - b.at || a.count - b.count || a.from - b.from);
    if (!first) return [];
    const { path, lines } = first.file;
    return { path, before: lines.bytes, after: edited(first.file, ordered) };
  });
}

function edited({ path, lines: { mark, all } }: LocalFile, edits: Edit[]): string {
  const endOf = (index: number): string =>
    /\r?\n$/.exec(all[index] ?? "")?.[0] ?? (index > 0 ? endOf(index - 1) : "\n");
  const last = all.length - 1;
  // The last line gets an end for now, since lines may follow it.
  const isOpenEnded = !all[last]?.endsWith("\n");
  const old = isOpenEnded ? all.with(last, all[last] + endOf(last)) : all;

  const parts: string[][] = [];
  let previous: Edit | undefined;
  for (const edit of edits) {
    const done = previous ? previous.at + previous.count : 0;
    if (previous && edit.at < done) {
      const names = [...new Set([previous, edit].map(({ finding }) => nameOf(finding)))].join(" and ");
      throw obstacle(`the suggestions of ${names} change ${path}:${edit.at + 1} in two different ways`);
    }
    parts.push(
      old.slice(done, edit.at),
      edit.lines.map((line) => line + endOf(edit.at)),
    );
    previous = edit;
  }
  const text = [...parts, old.slice(previous ? previous.at + previous.count : 0)].flat().join("");
  return mark + (isOpenEnded ? text.replace(/\r?\n$/, "") : text);
}

/** What `git apply` takes, byte for byte. */
export function patchOf(changes: FileChange[]): Buffer {
  const patches = changes.map(({ path, before, after }) => {
    const patch = structuredPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, {
      context: 3,
    });
    return formatPatch({ ...patch, isGit: true });
  });
  return Buffer.from(patches.join(""), "latin1");
}
