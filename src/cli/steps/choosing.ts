import { type Identified, notFound } from "../../api/naming.ts";
import { scopesOf } from "../../api/operations.ts";
import { CliError, Exit, ignoring } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { isSurelyId } from "../../input/id-shape.ts";
import { isLink } from "../../input/reference.ts";
import { unwrapPasted } from "../../input/text.ts";
import { splitList } from "../../input/values.ts";
import { collect, textOf } from "../../terminal/view.ts";
import type { Catalog, Chosen } from "../catalog.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import type { Flag } from "../input.ts";
import { findRecord, mayBeName } from "./naming.ts";

const MOST_CHOICES = 1000;

/** A flag that names one record, for `findRecord`. It brings the look-up's request and scope. */
export function recordFlag<T extends Identified>(
  catalog: Catalog<T>,
  help: string,
): Flag<string | undefined> {
  const { noun, operations, name } = catalog;
  const onlyFor = (typed: string): boolean =>
    mayBeName(catalog, typed) && (isLink(typed) || !isSurelyId(typed));
  const when = `for a ${noun} that is not given by id`;
  const scopes = name ? scopesOf(...operations).map((scope) => ({ scope, when, onlyFor })) : [];
  return flag.id(noun.replaceAll(" ", "-"), help, { completes: catalog, operations, scopes });
}

/** A flag that names several records, each of which may have a comma or a blank in its name. */
export function recordsFlag<T extends Identified>(catalog: Catalog<T>, help: string): Flag<string[]> {
  const parse: Flag<string[]>["parse"] = (typed) => [...new Set(typed.map(unwrapPasted))];
  return { ...recordFlag(catalog, `${help}; repeat for more`), isList: true, parse };
}

/** The argument that names the record that a command acts on, for `chooseRecord`. */
export function recordArgument<T extends Identified>(
  catalog: Catalog<T>,
  help: string,
): Flag<string | undefined> {
  return flag.asked(flag.argument(recordFlag(catalog, help)));
}

/** The argument that names several records, for `findRecords`. A URL may hold a comma, so only other words are cut at one. */
export function recordArguments<T extends Identified>(catalog: Catalog<T>, help: string): Flag<string[]> {
  const parse: Flag<string[]>["parse"] = (typed, name) =>
    typed.some((word) => isLink(unwrapPasted(word))) ? typed.map(unwrapPasted) : splitList(typed, name);
  return { ...recordArgument(catalog, help), isList: true, parse };
}

/** Looks up several records, and drops repeats. Where the list can be read, an id that it lacks is refused now, before work on the others starts. */
export async function findRecords<T extends Identified>(
  context: Context,
  api: Api,
  catalog: Catalog<T>,
  typed: string[],
): Promise<Chosen<T>[]> {
  const readList = async (): Promise<T[]> => collect(await catalog.list(api.quietly, Infinity));
  const records = await readList().catch(ignoring(Exit.denied, Exit.signIn));
  const known = records ? { ...catalog, list: () => records } : catalog;
  const chosen: Chosen<T>[] = [];
  for (const word of typed) {
    const { id } = await findRecord(context, api, known, word);
    const record = records?.find((one) => one.id === id);
    if (records && !record) throw notFound(catalog, word);
    chosen.push({ id, record });
  }
  return distinct(chosen);
}

/** The record that was named, or else the one that a person picks. In a script, leaving it out is exit 2. */
export async function chooseRecord<T extends Identified>(
  context: Context,
  api: Api,
  catalog: Catalog<T>,
  typed?: string,
  missing = `the <${catalog.noun}>`,
): Promise<Chosen<T>> {
  if (typed !== undefined) return findRecord(context, api, catalog, typed);
  const { noun, isCurrent = () => true, describe } = catalog;
  context.ask.requirePerson(missing);
  const records = await collect(await catalog.list(api, MOST_CHOICES));
  if (records.length === MOST_CHOICES)
    context.say.note(`Only the first ${MOST_CHOICES} are offered.`, "muted");
  // Typing jumps to the line that starts so, and people type a name.
  const cellsOf = (one: T): unknown[] => {
    const name = catalog.link ? undefined : catalog.name?.(one);
    return name
      ? [name, ...describe(one).filter((part) => part !== name), one.id]
      : [one.id, ...describe(one)];
  };
  const record = await pick(context, noun, records.filter(isCurrent), cellsOf);
  return { id: record.id, record };
}

/** Asks a person for one of `items`, which are shown in columns. */
export async function pick<T>(
  { ask }: Context,
  noun: string,
  items: T[],
  cellsOf: (item: T) => unknown[],
): Promise<T> {
  const question = { message: `Which ${noun}?`, flag: `the <${noun}>` };
  ask.requirePerson(question.flag);
  if (items.length === 0) throw new CliError(Exit.notFound, "not_found", `there is no ${noun} to choose`);
  const rows = items.map((item) => cellsOf(item).map(textOf));
  // One long value must not push the next column off every line.
  const widths = rows[0]?.map((_, at) => Math.min(24, Math.max(...rows.map((row) => row[at]?.length ?? 0))));
  const lineOf = (row: string[] = []): string =>
    row
      .map((cell, at) => cell.padEnd(widths?.[at] ?? 0))
      .join("  ")
      .trimEnd();
  return ask.pickOne(
    question,
    items.map((value, at) => ({ name: lineOf(rows[at]), short: rows[at]?.[0], value })),
  );
}
