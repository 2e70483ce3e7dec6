import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../../cli/context.ts";
import { usageError } from "../../../../errors.ts";
import { totalSize } from "../../../../features/source/limits.ts";
import type { Source, SourceFile } from "../../../../features/source/source.ts";
import { groupBy } from "../../../../input/grouping.ts";
import type { Column, ListView } from "../../../../terminal/view.ts";
import { firstOf, plural, sizeOf } from "../../../../terminal/words.ts";

const MOST_ROWS = 20;

/** What would be uploaded. `ours` are files that this run writes, which are no part of the source. */
export async function readSource(context: Context, path: string, ours: string[] = []): Promise<Source> {
  const { progress, system } = context;
  const { surveySource } = await import("../../../../features/source/survey.ts");
  const source = await progress.during(`Reading ${path}`, () => surveySource(path, system.env));
  if (source.keyLike.length > 0) {
    const message = `a ZIP goes as it is, and these entries look like keys: ${firstOf(source.keyLike, MOST_ROWS)}`;
    throw usageError(message, "take them out, or give --source the folder, whose keys are left out");
  }
  if (source.kind === "zip") return source;
  const real = (file: string): Promise<string> => realpath(file).catch(() => file);
  const [root, ...written] = await Promise.all([real(source.root), ...ours.map(real)]);
  const files = source.files.filter((file) => !written.includes(join(root, file.path)));
  if (files.length === 0) throw usageError(`${path} holds nothing to upload but this run's reports`);
  return Object.assign(source, { files });
}

export const amountOf = ({ files }: Source): string =>
  `${plural(files.length, "file")} (${sizeOf(totalSize(files))})`;

function viewOf(source: Source, mostLeftOut: number): ListView<SourceFile> {
  const leftOut = [...groupBy(source.leftOut, ({ why }) => why)].map(
    ([why, some]) =>
      `Left out (${why}): ${firstOf(
        some.map(({ path }) => path),
        mostLeftOut,
      )}`,
  );
  const path: Column<SourceFile> = { header: "Path", value: (file) => file.path, kind: "id" };
  return {
    columns: [path, { header: "Size", value: ({ size }) => size }],
    forPeople: [path, { header: "Size", value: ({ size }) => sizeOf(size) }],
    summary: [`To upload: ${amountOf(source)}`, ...leftOut],
  };
}

/** Every file, for `--dry-run`. */
export function listSource({ out }: Context, source: Source): Promise<void> {
  return out.list(source.files, viewOf(source, Infinity), ({ path, size }) => ({ path, size }));
}

/** On stderr, before the question. A large tree is told by its top folders. */
export async function tellSource(context: Context, source: Source): Promise<void> {
  const { say } = context;
  const { files } = source;
  const byFolder = [...groupBy(files, ({ path }) => path.replace(/\/.*/s, "/"))].map(([top, some]) => ({
    path: top.endsWith("/") ? `${top} (${plural(some.length, "file")})` : top,
    size: totalSize(some),
  }));
  const rows =
    files.length <= MOST_ROWS ? files : byFolder.sort((a, b) => b.size - a.size).slice(0, MOST_ROWS);
  say.rendered(await context.sideTable(rows, viewOf(source, 4)));
  if (rows !== files) say.note("--dry-run lists every file.", "muted");
}
