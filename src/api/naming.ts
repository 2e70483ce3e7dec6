import { CliError, Exit, usageError } from "../errors.ts";
import { A_SLIP, nearest } from "../input/near-match.ts";
import { isLink } from "../input/reference.ts";
import { normalUrl } from "../input/url.ts";
import { textOf } from "../terminal/view.ts";

// The one way from a name to an id, for every kind of record.

export interface Identified {
  id: string;
}

/** How the records of one kind are named. */
export interface Naming<T extends Identified = Identified> {
  noun: string;
  /** The command that lists them, for the fix of an error. */
  listedBy?: string;
  /** What tells a record from the others, besides its id. */
  describe(record: T): unknown[];
  /** What can stand for its id. */
  name?(record: T): unknown;
  /** The form in which two names are compared. By default only URLs are normalised. */
  spelling?(name: string): string;
  /** The names that a typed word may stand for, best first. A git remote names a repository with or without its host. */
  namesIn?(typed: string): string[];
  /** Why a record is not meant although its name matches, such as "is on gitlab". */
  conflict?(typed: string, record: T): string | undefined;
  /** A record that is not current, such as a revoked token, is not offered, and loses its name to one that is. */
  isCurrent?(record: T): boolean;
}

/** The record with this id, or else the only one with this name. A name that several have is a usage error. */
export function matchRecord<T extends Identified>(
  naming: Naming<T>,
  records: readonly T[],
  typed: string,
): T | undefined {
  const { noun, name, isCurrent = () => true, describe, conflict } = naming;
  const byId = records.find(({ id }) => id === typed);
  if (byId) return byId;
  const candidates = records.filter((record) => !conflict?.(typed, record));
  const named = withName(naming, candidates, typed);
  const matches = named.some(isCurrent) ? named.filter(isCurrent) : named;
  if (matches.length <= 1) return matches[0];
  const entry = (record: T): string => {
    const about = describe(record).filter((part) => part !== name?.(record));
    const made = "created_at" in record && `made ${textOf(record.created_at)}`;
    return `${record.id} (${[...about.map(textOf), made].filter(Boolean).join(", ")})`;
  };
  const choices = matches.map(entry).join(", ");
  throw usageError(`more than one ${noun} has ${quoted(naming, typed)}; use an id: ${choices}`);
}

export function requireRecord<T extends Identified>(
  naming: Naming<T>,
  records: readonly T[],
  typed: string,
): T {
  const record = matchRecord(naming, records, typed);
  if (!record) throw notFound(naming, typed, records);
  return record;
}

/** With the `records` that were searched, the error says which one may have been meant. */
export function notFound<T extends Identified>(
  naming: Naming<T>,
  typed: string,
  records: readonly T[] = [],
): CliError {
  const { noun, listedBy, conflict } = naming;
  const [namesake] = withName(naming, records, typed);
  const why = namesake && conflict?.(typed, namesake);
  const guess =
    guessName(naming, records, typed) ??
    nearest(
      typed,
      records.map(({ id }) => id),
      A_SLIP,
    );
  const hint = why ? `; the one of that name ${why}` : guess ? `; did you mean ${guess}?` : "";
  const fix = listedBy && `see them with: ${listedBy}`;
  return new CliError(Exit.notFound, "not_found", `no ${noun} has ${quoted(naming, typed)}${hint}`, { fix });
}

/** The name that a mistyped or shortened one most likely stands for. */
export function guessName<T extends Identified>(
  naming: Naming<T>,
  records: readonly T[],
  typed: string,
): string | undefined {
  const word = bareName(naming, typed);
  const names = records.map((record) => textOf(naming.name?.(record)));
  // Colleagues' e-mail addresses share most of their letters, and a guess must not be another person.
  const [, person] = /^([^@/]+)@[^:/]+$/.exec(word) ?? [];
  const plausible = names.filter((name) => !person || nearest(person, name.split("@", 1)));
  return names.find((name) => name.toLowerCase().includes(word.toLowerCase())) ?? nearest(word, plausible);
}

function withName<T extends Identified>(naming: Naming<T>, records: readonly T[], typed: string): T[] {
  const {
    name,
    namesIn,
    spelling = (text: string): string => (isLink(text) ? normalUrl(text) : text),
  } = naming;
  const matches = (namesIn?.(typed) ?? [typed])
    .map(spelling)
    .map((wanted) => records.filter((record) => spelling(textOf(name?.(record))) === wanted));
  return matches.find((some) => some.length > 0) ?? [];
}

const bareName = ({ namesIn }: Naming, typed: string): string => namesIn?.(typed).at(-1) ?? typed;

/** A URL or a long word may hold a secret, so it is not repeated. */
function quoted(naming: Naming, typed: string): string {
  const word = bareName(naming, typed);
  if (isLink(word) || (isLink(typed) && /[?#]/.test(word))) return "that URL";
  return /\w{24}/.test(word) ? "that id or name" : `the id or name "${word}"`;
}
