import type { Pages } from "../../http/paging.ts";
import { collect, type ListView } from "../../terminal/view.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";

export const LIST_FLAGS = {
  limit: flag.withDefault(flag.integer("Show at most this many", 1, 1e9, { short: "-L" }), 30),
  all: flag.toggle("Show every one", { conflicts: ["limit"] }),
};

export function limitOf(input: flag.Parsed<typeof LIST_FLAGS>): number {
  return input.all ? Infinity : input.limit;
}

function sayRowsLeftOut({ say }: Context, limit: number, total?: number): void {
  say.note(
    `Showing ${limit}${total ? ` of ${total}` : ", and there may be more"}. Use --limit N or --all for the rest.`,
    "muted",
  );
}

/**
 * Prints a paged list as it arrives, then says if it is not the whole. A table waits for all its rows, so its view
 * may depend on them. `ifEmpty` may refuse an empty list.
 */
export async function showPages<T extends { id: string }>(
  context: Context,
  pages: Pages<T>,
  view: ListView<T> | ((rows: T[]) => ListView<T>),
  ifEmpty?: () => Promise<void>,
): Promise<void> {
  const { out, progress } = context;
  async function* rows(): AsyncGenerator<T[]> {
    yield* pages;
    if (pages.taken === 0) await ifEmpty?.();
  }
  await progress.during("Reading the list", async () => {
    const all = out.isForPeople ? await collect(rows()) : undefined;
    await out.list(all ?? rows(), typeof view === "function" ? view(all ?? []) : view);
  });
  if (out.closed) return;
  const { limit = Infinity, keep } = pages.options;
  if (pages.truncated) sayRowsLeftOut(context, limit, keep ? undefined : pages.total);
  warnIfShifted(context, pages);
}

export function warnIfShifted(
  { out, say }: Context,
  pages: Pick<Pages<object>, "shifted" | "read" | "total">,
): void {
  if (pages.shifted && !out.closed) {
    say.warn(
      `the list changed while it was read, or contradicts its own counts (got ${pages.read} of ${pages.total}), so rows may be missing`,
    );
  }
}

/** For rows that are at hand, of `total` in all. */
export async function showSome<T>(
  context: Context,
  rows: T[],
  limit: number,
  view: ListView<T>,
  total = rows.length,
): Promise<void> {
  await context.out.list(rows.slice(0, limit), view);
  if (total > limit && !context.out.closed) sayRowsLeftOut(context, limit, total);
}
