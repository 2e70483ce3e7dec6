import type { Context } from "../../cli/context.ts";
import { type CliError, toCliError } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { ListView } from "../../terminal/view.ts";

/** Prints the results, on stderr if stdout or `--jq` fails. A failed push still decides the exit code. */
export async function report<T extends { error?: CliError }>(
  context: Context,
  results: T[],
  view: ListView<T>,
  toJson: (result: T) => object,
  noun: string,
): Promise<void> {
  const { out, say } = context;
  const unwritten = await out.list(results, view, toJson).then(() => undefined, toCliError);
  if (unwritten) say.rendered(await context.sideTable(results, view));
  throwIfAnyFailed(results, noun);
  if (unwritten) throw unwritten;
}
