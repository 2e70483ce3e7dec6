import { type ParseError, parse as parseJsonc, stripComments } from "jsonc-parser/lib/esm/main.js";
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  type Pair,
  parseDocument,
  type Scalar,
  type YAMLError,
} from "yaml";
import { type CliError, usageError } from "../errors.ts";
import { didYouMean } from "./near-match.ts";
import { decodeInput, splitLines, unwrapPasted } from "./text.ts";
import { fold } from "./values.ts";

export interface Place {
  /** A Map, an array or a scalar's node, with aliases and merges resolved. */
  value: unknown;
  /** What is written at this place. Unset below an alias or a merge. */
  node: unknown;
  /** The line of its key, or else its own. */
  line: number;
}

/** What an export of a thousand records of every kind needs. A megabyte of brackets would take seconds and a gigabyte to parse. */
const MOST_TOKENS = 200_000;

/** With every alias written out. The library's `maxAliasCount` counts aliases, and not how much each one repeats. */
const MOST_VALUES = 100_000;
/** The library searches all earlier aliases to resolve one, so each counts as this many values more. */
const ALIAS_COST = 10;

const STRAY_LINE = /^(?:(<{7} )|```)/m;

const OPTIONS = {
  schema: "failsafe",
  resolveKnownTags: false,
  merge: true,
  uniqueKeys: false,
  prettyErrors: false,
};

const PROBLEMS: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: "a second document starts here, and only one is read",
  TAB_AS_INDENT: "YAML is indented with spaces, and this line has a tab",
  RESOURCE_EXHAUSTION: "it is nested too deeply",
  BLOCK_AS_IMPLICIT_KEY: "a value cannot hold another key; check the indentation, or put the value in quotes",
  MULTILINE_IMPLICIT_KEY: 'a key needs a colon and a space after it, as in "key: value"',
};

/**
 * YAML or JSON as people type it. Every value is text until its reader says otherwise. No error quotes a value, which
 * could be a secret.
 */
export class TypedYaml {
  readonly root: Place;
  readonly #lines = new LineCounter();
  readonly #anchors = new Map<string, { node: Node; size: number }>();
  readonly #text: string;

  /** `name` starts each error, and `limit` says how much a file may hold: "1000 entries". */
  constructor(
    readonly name: string,
    bytes: Buffer,
    limit: string,
  ) {
    this.#text = plainText(decodeInput(bytes, name));
    if (hasTooManyTokens(this.#text)) throw usageError(`${name} holds far too much; the limit is ${limit}`);

    const document = parseDocument(this.#text, { ...OPTIONS, lineCounter: this.#lines });
    const { contents, errors, warnings } = document;
    const problem = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    const stray = problem && STRAY_LINE.exec(this.#text);
    if (stray)
      throw this.error(
        { line: this.#lineAt(stray.index) },
        `this line marks a ${stray[1] ? "merge conflict" : "block of Markdown"}, and is no YAML`,
      );
    if (problem) throw this.error({ line: this.#lineAt(problem.pos[0]) }, this.#explain(problem));
    try {
      this.#prepare(contents);
      this.root = this.#place(contents, document.toJS({ mapAsMap: true, maxAliasCount: -1 }));
    } catch (error) {
      throw error instanceof RangeError
        ? this.error(this.#place(contents), "it is nested too deeply")
        : error;
    }
  }

  error({ line }: Pick<Place, "line">, problem: string, fix?: string): CliError {
    return usageError(`${this.name}, line ${line}: ${problem}`, fix);
  }

  /** Whether nothing stands there, or `null` does. */
  isNull({ value }: Place): boolean {
    return !value || (isScalar(value) && value.type === "PLAIN" && /^(|~|null)$/i.test(value.source ?? ""));
  }

  isBlank({ value }: Place): boolean {
    return !value || (isScalar(value) && textIn(value).trim() === "");
  }

  text(place: Place, what: string): string {
    const { value } = place;
    if (this.isBlank(place)) throw this.error(place, `${what} is empty`);
    if (!isScalar(value)) throw this.error(place, `${what} takes one value, not a list or more keys`);
    const { range } = value;
    if (this.#text.slice(range?.[0], range?.[1]).includes("\uFFFD")) {
      throw this.error(this.#place(value), "this is not UTF-8", "save the file as UTF-8");
    }
    return textIn(value);
  }

  boolean(place: Place, what: string): boolean {
    const word = fold(this.text(place, what));
    if (/^(true|yes|on|false|no|off)$/.test(word)) return /^(true|yes|on)$/.test(word);
    throw this.error(place, `${what} takes true or false`);
  }

  /** Unset if it is not a list. One with more than `most` items is refused. */
  items(place: Place, what: string, most: number): Place[] | undefined {
    const { value, node, line } = place;
    if (!Array.isArray(value)) return undefined;
    if (value.length > most)
      throw this.error(place, `${what} has ${value.length} entries, and the limit is ${most}`);
    return value.map((item, index) => this.#place(isSeq(node) ? node.items[index] : undefined, item, line));
  }

  hasKeys({ value }: Place): boolean {
    return value instanceof Map;
  }

  /** A mapping whose keys are the user's own. One with more than `most` is refused. */
  pairs(place: Place, what: string, most: number): [key: string, value: Place][] {
    const { value } = place;
    if (!(value instanceof Map)) throw this.error(place, `${what} takes lines of "key: value"`);
    if (value.size > most)
      throw this.error(place, `${what} has ${value.size} entries, and the limit is ${most}`);
    return [...(value.keys() as Iterable<string>)].map((key) => [key, this.peek(place, key) ?? place]);
  }

  /** The values of a mapping, which may have only the `known` keys. */
  fields<K extends string>(place: Place, what: string, known: readonly K[]): Partial<Record<K, Place>> {
    const { value } = place;
    if (!(value instanceof Map))
      throw this.error(place, `${what} must have keys with values: ${known.join(", ")}`);
    const fields: Partial<Record<K, Place>> = {};
    for (const key of value.keys() as Iterable<K>) {
      fields[key] = this.peek(place, key);
      if (known.includes(key)) continue;
      const advice =
        didYouMean(known.find((one) => one.length > 4 && key.startsWith(one)) ?? key, known) ||
        `; the keys here are ${known.join(", ")}`;
      throw this.error(fields[key] ?? place, `unknown key${isSafeToShow(key) ? ` "${key}"` : ""}${advice}`);
    }
    return fields;
  }

  /** The value of one key, without a look at the others. */
  peek({ value, node, line }: Place, key: string): Place | undefined {
    if (!(value instanceof Map) || !value.has(key)) return undefined;
    const pair = isMap(node)
      ? node.items.find((one) => isScalar(one.key) && one.key.value === key)
      : undefined;
    return { ...this.#place(pair?.key, value.get(key), line), node: pair?.value };
  }

  /**
   * Refuses, with a line, what `toJS` would refuse without one or could not finish. Returns the number of values in
   * the node, with its aliases written out.
   */
  #prepare(node: unknown): number {
    if (!isNode(node)) return 0;
    const refuse = (problem: string): CliError => this.error(this.#place(node), problem);
    if (isAlias(node)) {
      const size = this.#anchors.get(node.source)?.size;
      if (size) return size + ALIAS_COST;
      if (size === 0) throw refuse("this alias is inside the value that it names");
      throw refuse("this alias has no anchor above it; text that starts with * needs quotes");
    }
    const anchor = { node, size: 0 };
    if (node.anchor) this.#anchors.set(node.anchor, anchor);
    let size = 1;
    // `toJS` then hands back the node itself, which knows its line and its quotes.
    if (isScalar(node)) node.value = node;
    if (isSeq(node)) for (const item of node.items) size += this.#prepare(item);
    const keys = new Set<string>();
    if (isMap(node)) for (const pair of node.items) size += this.#preparePair(pair, keys);
    if (size > MOST_VALUES) throw refuse("the aliases here repeat too much; use fewer of them");
    anchor.size = size;
    return size;
  }

  #preparePair({ key, value }: Pair, earlierKeys: Set<string>): number {
    const size = this.#prepare(key) + this.#prepare(value);
    const place = this.#place(key);
    const name = this.text(place, "a key");
    if (isScalar(key)) key.value = name;
    if (earlierKeys.has(name))
      throw this.error(place, `${isSafeToShow(name) ? name : "a key"} is given twice`);
    earlierKeys.add(name);
    const resolved = (one: unknown): unknown => (isAlias(one) ? this.#anchors.get(one.source)?.node : one);
    const merged = resolved(value);
    if (name === "<<" && !(isSeq(merged) ? merged.items : [merged]).map(resolved).every(isMap)) {
      throw this.error(place, "what << merges must have keys with values");
    }
    return size;
  }

  #place(node: unknown, value = node, outerLine = 1): Place {
    const offset = [node, value].find(isNode)?.range?.[0];
    return { value, node, line: offset === undefined ? outerLine : this.#lineAt(offset) };
  }

  #lineAt(offset: number): number {
    return Math.max(
      1,
      this.#lines.linePos(offset < this.#text.length ? offset : this.#text.trimEnd().length).line,
    );
  }

  #explain({ code, message, pos }: YAMLError): string {
    if (code === "BAD_ALIAS" && this.#text[pos[0]] === "*") return 'a * needs quotes: "*"';
    const line = splitLines(this.#text)[this.#lineAt(pos[0]) - 1] ?? "";
    if (/: +\*[ /]/.test(line)) return "text that starts with * needs quotes";
    if (code === "TAG_RESOLVE_FAILED") return "tags, which start with !, are not read";
    return (
      PROBLEMS[code] ??
      `not YAML or JSON: ${message.replace(/: .*| at line.*/s, "").replace(/^./, (first) => first.toLowerCase())}`
    );
  }
}

/** Between straight quotes, text is taken as it is. */
const textIn = ({ type, source = "" }: Scalar): string =>
  type?.startsWith("QUOTE") ? source : unwrapPasted(source);

/** A secret that was pasted in the wrong place may have become a key. */
const isSafeToShow = (key: string): boolean => /^[\p{L}\w -]{1,30}$/u.test(key) && !/\w{24}/.test(key);

function hasTooManyTokens(text: string): boolean {
  let count = 0;
  for (const token of new Lexer().lex(text)) {
    if (!/^[\s#]/.test(token) && ++count > MOST_TOKENS) return true;
  }
  return false;
}

/** Makes all line ends and spaces plain ones, and blanks out the comments of JSON. Every line keeps its number. */
function plainText(text: string): string {
  const plain = splitLines(text)
    .join("\n")
    .replace(/[\u200B\uFEFF]/g, "")
    .replace(/[^\S\n\t]/g, " ");
  return isJsonWithComments(plain) ? stripComments(plain, " ") : plain;
}

function isJsonWithComments(text: string): boolean {
  if (!/^\s*(\{|\/[/*])/.test(text)) return false;
  const errors: ParseError[] = [];
  try {
    parseJsonc(text, errors, { allowTrailingComma: true });
  } catch {
    return false;
  }
  return errors.length === 0;
}
