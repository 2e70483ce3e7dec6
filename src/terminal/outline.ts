import { isRecord } from "../input/json.ts";
import { type Column, type Field, kindOf, type ListView, labelOf, textOf } from "./view.ts";

// How a person sees an answer whose shape no view knows. Nothing of it is left out.

type Row = Record<string, unknown>;

/** Anything deeper is shown as JSON. */
const DEEPEST = 4;
const MOST_IN_GROUP = 4;
const LONGEST_FIELD = 200;
const INITIALS = /\b(id|url|dns|pr|ip|usd|totp|mfa|cve|cwe|cvss|sla|llm|http|api)(?=s?\b)/gi;
const LEADING = ["id", "severity", "status", "state", "name", "title"];

export interface Outline {
  fields: Field[];
  sections: [heading: string, text: string][];
  lists: { key: string; heading: string; rows: Row[] }[];
}

/** Every value that is not itself a record, with the keys that lead to it. */
function leavesOf(value: unknown, path: string[] = []): [path: string[], value: unknown][] {
  if (!isRecord(value) || path.length >= DEEPEST) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

const labelAt = (path: string[]): string =>
  path
    .map(labelOf)
    .join(" / ")
    .replace(INITIALS, (word) => word.toUpperCase());

function kindAt(path: string[]): Field[2] {
  const key = path.at(-1) ?? "";
  if (key === "timestamp") return "time";
  return /^(status|state|severity|verdict|outcome)$/.test(key) ? "state" : kindOf(key);
}

export function outlineOfAnswer(answer: unknown): Outline {
  const outline: Outline = { fields: [], sections: [], lists: [] };
  for (const [path, value] of leavesOf(answer)) {
    const label = labelAt(path) || "Answer";
    if (isRows(value)) outline.lists.push(...listsOf(path.join("."), label, value));
    else if (typeof value === "string" && (value.includes("\n") || isLongText(value)))
      outline.sections.push([label, value]);
    else
      outline.fields.push([label, Array.isArray(value) && value.length === 0 ? "none" : value, kindAt(path)]);
  }
  return outline;
}

const isRows = (value: unknown): value is Row[] =>
  Array.isArray(value) && value.length > 0 && value.every(isRecord);

/** Rows that are only groups of other rows, as a search gives them, each become a list under its own heading. */
function listsOf(key: string, heading: string, rows: Row[]): Outline["lists"] {
  const groups = rows.flatMap((row) => {
    const leaves = leavesOf(row);
    const [inner, ...more] = leaves.flatMap(([, value]) => (isRows(value) ? [value] : []));
    if (!inner || more.length > 0 || leaves.length > MOST_IN_GROUP) return [];
    const about = leaves
      .filter(([, value]) => value !== inner)
      .map(([path, value]) => `${labelAt(path)}: ${textOf(value)}`);
    return { key: "", heading: about.join(", ") || heading, rows: inner };
  });
  return groups.length === rows.length ? groups : [{ key, heading, rows }];
}

const isLongText = (text: string): boolean => text.length > LONGEST_FIELD && text.includes(" ");

/** A column for each field of the rows, with those that name a row first. */
export function viewOfRows(rows: readonly Row[]): ListView<Row> {
  const paths = new Map(
    rows.flatMap((row) => leavesOf(row).map(([path]): [string, string[]] => [path.join("."), path])),
  );
  const rank = (name: string): number => LEADING.indexOf(name) >>> 0;
  const columns = [...paths]
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(
      ([header, path]): Column<Row> => ({
        header,
        kind: kindAt(path),
        value(row) {
          const value = path.reduce<unknown>((at, key) => (isRecord(at) ? at[key] : undefined), row);
          // A field that is null in one row may be a record in another, whose own columns show it.
          return isRecord(value) && path.length < DEEPEST ? undefined : value;
        },
      }),
    );
  const forPeople = columns.map((column) => ({ ...column, header: labelAt(paths.get(column.header) ?? []) }));
  return { columns, forPeople, isWhole: true };
}
