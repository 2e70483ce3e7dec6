import type { Context } from "../../../cli/context.ts";
import { groupBy } from "../../../input/grouping.ts";
import type { Column, ListView } from "../../../terminal/view.ts";
import { plural, sizeOf } from "../../../terminal/words.ts";
import { totalSize } from "../limits.ts";
import { labelOf } from "../origin.ts";
import { byReason, type LeftOut, type Source, type SourceFile, topOf } from "../source.ts";

const MAX_ROWS = 20;

export const amountOf = ({ files }: Source): string =>
  `${plural(files.length, "file")} (${sizeOf(totalSize(files))})`;

/** For JSON, without the internal fields. */
export const leftOutJson = ({ path, why }: LeftOut): LeftOut => ({ path, why });

export const leftOutLines = (leftOut: LeftOut[], most: number): string[] =>
  byReason(leftOut, most).map(([why, paths]) => `Left out (${why}): ${paths}`);

function maskedLines({ masked }: Source, most: number): string[] {
  const lines = masked.slice(0, most).map(({ path, line, kind }) => `Masked: ${path}:${line} (${kind})`);
  return masked.length > most
    ? [...lines, `Masked: ${masked.length - most} more, which --dry-run lists`]
    : lines;
}

function viewOf(source: Source): ListView<SourceFile> {
  const path: Column<SourceFile> = { header: "Path", value: (file) => file.path, kind: "id" };
  const { origin } = source;
  const from = origin.commit ? `, from ${labelOf(origin)} at ${origin.commit}` : "";
  return {
    columns: [path, { header: "Size", value: ({ size }) => size }],
    forPeople: [path, { header: "Size", value: ({ size }) => sizeOf(size) }],
    summary: [`To upload: ${amountOf(source)}${from}`],
  };
}

/** For `--dry-run`: every file that is sent, or with `--left-out` the rest. */
export async function listSource(context: Context, source: Source, listsLeftOut: boolean): Promise<void> {
  const { out, say } = context;
  if (listsLeftOut) {
    const columns: Column<LeftOut>[] = [
      { header: "Path", value: ({ path }) => path, kind: "id" },
      { header: "Why", value: ({ why }) => why },
    ];
    return out.list(source.leftOut, { columns, empty: "Nothing is left out." }, leftOutJson);
  }
  await out.list(source.files, viewOf(source), ({ path, size }) => ({ path, size }));
  for (const line of [...maskedLines(source, Infinity), ...leftOutLines(source.leftOut, MAX_ROWS)])
    say.line(line);
}

/** Shows on stderr what will be uploaded, before the confirmation. A large tree is summed up by its top folders. */
export async function tellSource(context: Context, source: Source): Promise<void> {
  const { say } = context;
  const { files } = source;
  const byFolder = [...groupBy(files, ({ path }) => topOf(path))].map(([top, some]) => ({
    path: top.endsWith("/") ? `${top} (${plural(some.length, "file")})` : top,
    size: totalSize(some),
  }));
  const rows = files.length <= MAX_ROWS ? files : byFolder.sort((a, b) => b.size - a.size).slice(0, MAX_ROWS);
  say.rendered(await context.sideTable(rows, viewOf(source)));
  for (const line of [...maskedLines(source, 50), ...leftOutLines(source.leftOut, 4)]) say.line(line);
  if (rows !== files)
    say.note("`scans start --dry-run` lists every file, and with --left-out the rest.", "muted");
}
