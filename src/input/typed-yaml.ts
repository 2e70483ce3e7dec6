import { type ParseError, parse as parseJsonc, stripComments } from "jsonc-parser/lib/esm/main.js";
import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { type CliError, usageError } from "../errors.ts";
import { didYouMean } from "./near-match.ts";
import { decodeInput, splitLines, unwrapPasted } from "./text.ts";
import { fold } from "./values.ts";

/** A value in the file, with the line of its key, or else its own. */
export interface Place {
  node: Node | undefined;
  line: number;
}

/** Twice what a thousand full entries need. A megabyte of brackets would take seconds and a gigabyte to parse. */
const MOST_TOKENS = 100_000;

const MOST_MERGES = 100;

const PROBLEMS: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: "a second document starts here, and only one is read",
  TAB_AS_INDENT: "YAML is indented with spaces, and this line has a tab",
  RESOURCE_EXHAUSTION: "it is nested too deeply",
  BLOCK_AS_IMPLICIT_KEY: "a value cannot hold another key; check the indentation, or put the value in quotes",
  MULTILINE_IMPLICIT_KEY: 'a key needs a colon and a space after it, as in "key: value"',
};

/**
 * YAML or JSON as people type it. Every value is text until its reader says otherwise. An alias is followed only when
 * its value is asked for, so none can multiply the work. No error quotes a value, which could be a secret.
 */
export class TypedYaml {
  readonly root: Place;
  readonly #lines = new LineCounter();
  readonly #targets = new Map<Alias, Node>();
  readonly #fields = new Map<Node, Map<string, Place> | "being read">();
  readonly #text: string;

  /** `name` starts each error, and `limit` says how much a file may hold: "1000 entries". */
  constructor(
    readonly name: string,
    bytes: Buffer,
    limit: string,
  ) {
    this.#text = plainText(decodeInput(bytes, name));
    if (hasTooManyTokens(this.#text)) throw usageError(`${name} holds far too much; the limit is ${limit}`);

    const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter: this.#lines };
    const { contents, errors, warnings } = parseDocument(this.#text, options);
    const problem = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (problem) throw this.error({ line: this.#lineAt(problem.pos[0]) }, this.#explain(problem));
    const anchors = new Map<string, Node>();
    visit(contents, {
      Node: (_, node) => {
        const target = isAlias(node) && anchors.get(node.source);
        if (isAlias(node) && target) this.#targets.set(node, target);
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    this.root = this.#place(contents);
  }

  error({ line }: Pick<Place, "line">, problem: string, fix?: string): CliError {
    return usageError(`${this.name}, line ${line}: ${problem}`, fix);
  }

  /** Whether nothing stands there, or `null` does. */
  isNull({ node }: Place): boolean {
    return (
      !node || (isScalar(node) && node.type === "PLAIN" && /^(|~|null)$/i.test(String(node.value ?? "")))
    );
  }

  isBlank({ node }: Place): boolean {
    return !node || (isScalar(node) && unwrapPasted(String(node.value ?? "")) === "");
  }

  /** Between straight quotes, text is taken as it is. */
  text(place: Place, what: string): string {
    const { node } = place;
    if (this.isBlank(place)) throw this.error(place, `${what} is empty`);
    if (!isScalar(node)) throw this.error(place, `${what} takes one value, not a list or more keys`);
    if (/[\uFFFD\0]/.test(this.#text.slice(node.range?.[0], node.range?.[1]))) {
      throw this.error(
        { line: this.#lineAt(node.range?.[0] ?? 0) },
        "this is not UTF-8",
        "save the file as UTF-8",
      );
    }
    return node.type?.startsWith("QUOTE") ? String(node.value) : unwrapPasted(String(node.value));
  }

  boolean(place: Place, what: string): boolean {
    const word = fold(this.text(place, what));
    if (/^(true|yes|on|false|no|off)$/.test(word)) return /^(true|yes|on)$/.test(word);
    throw this.error(place, `${what} takes true or false`);
  }

  /** Unset if it is not a list. One with more than `most` items is refused. */
  items(place: Place, what: string, most: number): Place[] | undefined {
    if (!isSeq(place.node)) return undefined;
    const { items } = place.node;
    if (items.length > most)
      throw this.error(place, `${what} has ${items.length} entries, and the limit is ${most}`);
    return items.map((item) => this.#place(item));
  }

  /** The values of a mapping, which may have only the `known` keys. `<<` brings in those of other mappings. */
  fields<K extends string>(place: Place, what: string, known: readonly K[]): Partial<Record<K, Place>> {
    const fields = this.#read(place, what, known);
    // An alias may lead to a mapping that was read as something else.
    for (const [key, { line }] of fields) this.#requireKnown(key, line, known);
    return Object.fromEntries(fields) as Partial<Record<K, Place>>;
  }

  /** The value of one key, without a look at the others. */
  peek({ node }: Place, key: string): Place | undefined {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && item.key.value === key)
      : undefined;
    return pair && this.#place(pair.value);
  }

  #read(place: Place, what: string, known: readonly string[], depth = 0): Map<string, Place> {
    const { node } = place;
    if (!isMap(node)) throw this.error(place, `${what} must have keys with values: ${known.join(", ")}`);
    const read = this.#fields.get(node);
    if (read === "being read") throw this.error(place, "this merges a mapping into itself");
    if (read) return read;
    if (depth > MOST_MERGES) throw this.error(place, "merges are nested too deeply");

    this.#fields.set(node, "being read");
    const [own, merged] = [new Map<string, Place>(), new Map<string, Place>()];
    for (const pair of node.items) {
      const name = this.#place(pair.key);
      const [key, value] = [this.text(name, "a key"), { ...this.#place(pair.value), line: name.line }];
      if (own.has(key)) throw this.error(name, `${key} is given twice`);
      own.set(key, value);
      if (key !== "<<") this.#requireKnown(key, name.line, known);
      else {
        const sources = this.items(value, key, MOST_MERGES) ?? [value];
        for (const source of sources.toReversed()) {
          for (const field of this.#read(source, "what << merges", known, depth + 1)) merged.set(...field);
        }
      }
    }
    own.delete("<<");
    const fields = new Map([...merged, ...own]);
    this.#fields.set(node, fields);
    return fields;
  }

  #requireKnown(key: string, line: number, known: readonly string[]): void {
    if (known.includes(key)) return;
    const shown = /^[\p{L}\w -]{1,30}$/u.test(key) && !/\w{24}/.test(key) ? ` "${key}"` : "";
    throw this.error(
      { line },
      `unknown key${shown}${didYouMean(key, known) || `; the keys here are ${known.join(", ")}`}`,
    );
  }

  #place(found: unknown): Place {
    const node = (found ?? undefined) as Node | undefined;
    const line = this.#lineAt(node?.range?.[0] ?? 0);
    if (!isAlias(node)) return { node, line };
    const target = this.#targets.get(node);
    if (!target)
      throw this.error({ line }, "this alias has no anchor above it; text that starts with * needs quotes");
    return { node: target, line };
  }

  #lineAt(offset: number): number {
    return Math.max(
      1,
      this.#lines.linePos(offset < this.#text.length ? offset : this.#text.trimEnd().length).line,
    );
  }

  #explain({ code, message, pos }: YAMLError): string {
    if (code === "BAD_ALIAS" && this.#text[pos[0]] === "*") return 'a * needs quotes: "*"';
    if (code === "TAG_RESOLVE_FAILED") return "tags, which start with !, are not read";
    return (
      PROBLEMS[code] ??
      `not YAML or JSON: ${message.replace(/: .*| at line.*/s, "").replace(/^./, (first) => first.toLowerCase())}`
    );
  }
}

function hasTooManyTokens(text: string): boolean {
  let count = 0;
  for (const token of new Lexer().lex(text)) {
    if (!/^[\s#]/.test(token) && ++count > MOST_TOKENS) return true;
  }
  return false;
}

/** With one kind of line end and of blank, and for JSON without its comments. Every line keeps its number. */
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
