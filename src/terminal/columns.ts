import { asRecord, isRecord } from "../input/json.ts";
import { didYouMean } from "../input/near-match.ts";
import { fold } from "../input/values.ts";
import { type Column, kindOf, pagesOf, type Rows } from "./view.ts";

const MISSING = Symbol("no such field");

/** The value at a path such as `assignee.name`. In a list, a name picks from every item. */
function valueAt(value: unknown, [key, ...deeper]: string[]): unknown {
  if (key === undefined || value === null || value === undefined) return value;
  if (Array.isArray(value)) {
    if (/^\d+$/.test(key)) return valueAt(value[Number(key)], deeper);
    const found = value.map((item) => valueAt(item, [key, ...deeper])).filter((item) => item !== MISSING);
    return found.length > 0 || value.length === 0 ? found : MISSING;
  }
  if (!isRecord(value)) return MISSING;
  // A table prints its headers in capitals, and people type what they see.
  const field = Object.hasOwn(value, key)
    ? key
    : Object.keys(value).find((name) => name.toLowerCase() === key.toLowerCase());
  return field === undefined ? MISSING : valueAt(value[field], deeper);
}

function pathsIn(value: unknown): string[] {
  return Object.entries(asRecord(value)).flatMap(([key, inner]) => [
    key,
    ...pathsIn(inner).map((path) => `${key}.${path}`),
  ]);
}

/** What `--columns` names: a column of the view by its header, or else a field of the rows' JSON. */
export class ChosenColumns<T> {
  readonly columns: Column<T>[];
  /** The fields that no row has had so far. */
  #unseen: string[];
  #example: unknown;

  constructor(
    names: string[],
    private readonly known: Column<T>[],
    private readonly toJson: (row: T) => unknown,
  ) {
    const find = (name: string): Column<T> | undefined =>
      known.find(({ header }) => fold(header) === fold(name));
    // PowerShell passes `a,b` on as "a b".
    const single = names.flatMap((name) => (find(name) ? name : name.split(/\s+/)));
    this.#unseen = single.filter((name) => !find(name));
    this.columns = single.map((name) => ({
      ...(find(name) ?? this.#field(name)),
      isWanted: true,
      optional: false,
      standIn: undefined,
    }));
  }

  /** Reads ahead until some row has had each field, and resolves with all the rows again. */
  async lookThrough(rows: Rows<T>): Promise<Rows<T>> {
    const pages = pagesOf(rows);
    const held: (readonly T[])[] = [];
    while (this.#unseen.length > 0) {
      const { done, value } = await pages.next();
      if (done) break;
      held.push(value);
      for (const row of value) this.see(row);
    }
    return (async function* () {
      yield* held;
      yield* pages;
    })();
  }

  see(row: T): void {
    const json = this.toJson(row);
    this.#example ??= json;
    this.#unseen = this.#unseen.filter((name) => valueAt(json, name.split(".")) === MISSING);
  }

  /** Names a column that does not exist. Without any row, nobody can tell. */
  get problem(): string | undefined {
    const [name] = this.#unseen;
    if (name === undefined || this.#example === undefined) return undefined;
    const headers = [...new Set(this.known.map(({ header }) => header))];
    const guess = didYouMean(name, [...headers, ...pathsIn(this.#example)]) || ".";
    return `unknown column "${name}"${guess} Choose from ${headers.join(", ")}, or the fields that --json shows`;
  }

  #field(name: string): Column<T> {
    const value = (row: T): unknown => {
      const found = valueAt(this.toJson(row), name.split("."));
      return found === MISSING ? undefined : found;
    };
    return { header: name, kind: kindOf(name), value };
  }
}
