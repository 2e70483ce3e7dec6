import type { Scope } from "../../auth/scopes.ts";
import { CliError, Exit, ignoring, usageError } from "../../errors.ts";
import type { Operation } from "../../http/address.ts";
import type { Api } from "../../http/client.ts";
import { isSurelyId } from "../../input/id-shape.ts";
import { idInLink, isLink, parseReference, type RecordKind } from "../../input/reference.ts";
import { parseUrl } from "../../input/url.ts";
import { didYouMean } from "../../input/values.ts";
import { collect, type Rows, textOf } from "../../terminal/view.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import type { Flag } from "../input.ts";

const MOST_CHOICES = 1000;

interface Identified {
  id: string;
}

/** The records of one kind, as pickers, Tab and look-ups by name see them. */
export interface Catalog<T extends Identified = Identified> {
  noun: string;
  /** What `list` sends, and needs. */
  operations: Operation[];
  scope?: Scope;
  /** It may stop after `most`. */
  list(api: Api, most: number): Rows<T> | Promise<readonly T[]>;
  /** What tells a record from the others, besides its id. */
  describe(record: T): unknown[];
  /** What can stand for its id. */
  name?(record: T): unknown;
  /** Set if a name can be told by its look, so that an id needs no look-up. */
  isName?(typed: string): boolean;
  /** Tab offers the name, and not the id. */
  isKnownByName?: boolean;
  /** One that is not, such as a revoked token, is not offered, and yields its name to one that is. */
  isCurrent?(record: T): boolean;
  /** Set if a link to the dashboard can stand for its id. */
  link?: RecordKind;
}

/** A flag that names one record, for `findRecord`. It brings the look-up's request and scope. */
export function recordFlag<T extends Identified>(
  catalog: Catalog<T>,
  help: string,
): Flag<string | undefined> {
  const { noun, operations, scope, name, isName = (typed) => !isSurelyId(typed) } = catalog;
  const scopes =
    name && scope ? [{ scope, when: `for a ${noun} that is not given by id`, onlyFor: isName }] : [];
  return flag.id(noun, help, { completes: catalog, operations, scopes });
}

/** The argument that names the record that a command acts on, for `chooseRecord`. */
export function recordArgument<T extends Identified>(
  catalog: Catalog<T>,
  help: string,
): Flag<string | undefined> {
  return flag.asked(flag.argument(recordFlag(catalog, help)));
}

/** `record` is there if the list was read on the way. */
export interface Chosen<T> {
  id: string;
  record?: T;
}

/** The record that was named, or else the one that a person picks. In a script, leaving it out is exit 2. */
export async function chooseRecord<T extends Identified>(
  context: Context,
  api: Api,
  catalog: Catalog<T>,
  typed?: string,
): Promise<Chosen<T>> {
  if (typed !== undefined) return findRecord(api, catalog, typed);
  const { noun, isCurrent = () => true, describe } = catalog;
  context.ask.requirePerson(`the <${noun}>`);
  const records = await collect(await catalog.list(api, MOST_CHOICES));
  if (records.length === MOST_CHOICES)
    context.say.note(`Only the first ${MOST_CHOICES} are offered.`, "muted");
  const record = await pick(context, noun, records.filter(isCurrent), (one) => [one.id, ...describe(one)]);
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

/** The record with this id, link or exact name. What may be an id works even if the list cannot be read. */
export async function findRecord<T extends Identified>(
  api: Api,
  catalog: Catalog<T>,
  typed: string,
): Promise<Chosen<T>> {
  const { link, name, isName = () => true } = catalog;
  if (!name || !isName(typed)) return { id: link ? parseReference(typed, link) : typed };

  const linked = link && isLink(typed) ? idInLink(typed, link) : undefined;
  const sureId = [linked ?? typed].find((id) => isSurelyId(id) && !isLink(id));
  const readAll = async (reader: Api): Promise<T[]> => collect(await catalog.list(reader, Infinity));
  const fallback = linked ?? sureId;
  const records = fallback
    ? await readAll(api.quietly).catch(ignoring(Exit.denied, Exit.signIn))
    : await readAll(api);
  const byId = (wanted: string | undefined): T | undefined => records?.find(({ id }) => id === wanted);
  const record = byId(typed) ?? byName(catalog, records ?? [], typed) ?? byId(linked);
  const id = record?.id ?? (records ? sureId : fallback);
  if (id !== undefined) return { id, record };

  const guess = didYouMean(typed, records?.map((one) => textOf(name(one))) ?? []);
  throw new CliError(Exit.notFound, "not_found", `no ${catalog.noun} has ${quoted(typed)}${guess}`);
}

function byName<T extends Identified>(catalog: Catalog<T>, records: T[], typed: string): T | undefined {
  const { noun, name, isCurrent = () => true, describe } = catalog;
  // A URL's host has no letter case, and a bare host gains a slash.
  const spelling = (text: string): string => (isLink(text) && parseUrl(text)?.href) || text;
  const named = records.filter((record) => spelling(textOf(name?.(record))) === spelling(typed));
  const matches = named.some(isCurrent) ? named.filter(isCurrent) : named;
  if (matches.length <= 1) return matches[0];
  const entry = (record: T): string => {
    const about = describe(record)
      .filter((part) => part !== name?.(record))
      .map(textOf);
    return `${record.id} (${about.filter(Boolean).join(", ")})`;
  };
  throw usageError(`more than one ${noun} has ${quoted(typed)}; use an id: ${matches.map(entry).join(", ")}`);
}

/** A URL may hold a secret, so it is not repeated. */
const quoted = (typed: string): string => (isLink(typed) ? "that URL" : `the name "${typed}"`);
