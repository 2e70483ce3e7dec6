import { CliError } from "../../errors.ts";
import type { List } from "../../http/lists.ts";
import { collect, type ListView } from "../../terminal/view.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";

export const SCREENFUL = 30;

export const LIST_FLAGS = {
  limit: flag.integer(
    `Show at most this many rows. By default a table at a terminal has ${SCREENFUL}, and any other output has all`,
    1,
    1e9,
    { short: "-L" },
  ),
  all: flag.toggle("Show all rows, even in a table at a terminal", { conflicts: ["limit"] }),
};

/** Only a person is spared the rest of a long list. A script or a file would take a part for the whole. */
export function limitOf({ out, invocation }: Context): number {
  const { limit, all } = invocation.input as flag.Parsed<typeof LIST_FLAGS>;
  return limit ?? (!all && out.options.isTerminal && out.listFormat === "table" ? SCREENFUL : Infinity);
}

function sayRowsLeftOut({ say }: Context, limit: number, total?: number): void {
  say.note(
    `Showing ${limit}${total ? ` of ${total}` : ", and there may be more"}. Use --limit N or --all for the rest.`,
    "muted",
  );
}

interface PagesOptions<T> {
  /** It may refuse an empty list. */
  ifEmpty?(): Promise<void>;
  complete?(row: T): T;
  /** The columns of every format depend on the rows. */
  isViewOfRows?: boolean;
}

/**
 * Prints a paged list as it arrives, and then fails if rows are missing. A table waits for all its rows, so its view
 * may depend on them.
 */
export async function showPages<T>(
  context: Context,
  pages: List<T>,
  view: ListView<T> | ((rows: T[]) => ListView<T>),
  { ifEmpty, complete, isViewOfRows }: PagesOptions<T> = {},
): Promise<void> {
  const { out, progress } = context;
  let lack: CliError | undefined;
  async function* rows(): AsyncGenerator<T[]> {
    try {
      for await (const page of pages) yield complete ? page.map(complete) : page;
    } catch (error) {
      if (!(error instanceof CliError && error.code.startsWith("list_") && pages.taken > 0)) throw error;
      lack = error.with({
        [error.details.fix ? "instead" : "fix"]: `to accept these rows, add --limit ${pages.taken}`,
      });
    }
    if (pages.taken === 0) await ifEmpty?.();
  }
  await progress.during("Reading the list", async () => {
    const all = out.isForPeople || (isViewOfRows && !out.isJson) ? await collect(rows()) : undefined;
    await out.list(all ?? rows(), typeof view === "function" ? view(all ?? []) : view);
  });
  if (out.closed) return;
  if (lack) throw lack;
  const { limit = Infinity, keep } = pages.options;
  if (pages.truncated) sayRowsLeftOut(context, limit, keep ? undefined : pages.total);
  warnIfCapped(context, pages);
}

export function warnIfCapped(
  { say }: Context,
  { isCapped, read }: Pick<List<object>, "isCapped" | "read">,
): void {
  if (isCapped) say.warn(`the platform caps this list at ${read}, so there may be more`);
}

/** For rows that are at hand, of `total` in all. */
export async function showSome<T>(
  context: Context,
  rows: T[],
  limit: number,
  view: ListView<T>,
  total = rows.length,
  toJson?: (row: T) => unknown,
): Promise<void> {
  await context.out.list(rows.slice(0, limit), view, toJson);
  if (total > limit && !context.out.closed) sayRowsLeftOut(context, limit, total);
}
