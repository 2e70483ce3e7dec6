import {
  findNodeAtLocation,
  getNodeValue,
  type JSONVisitor,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser/lib/esm/main.js";
import { MOST_DEPTH, TOO_DEEP } from "./json.ts";
import { lineAt } from "./text.ts";

type ErrorName = ReturnType<typeof printParseErrorCode>;

const PROBLEMS: Partial<Record<ErrorName, string>> = {
  InvalidSymbol: "names and text go between straight double quotes, and a comment starts with //",
  PropertyNameExpected: "a name in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more after the closing }",
  UnexpectedEndOfComment: "a comment has no end",
  UnexpectedEndOfString: "a closing quote is missing",
};

const explain = (error: ParseError["error"]): string =>
  `not JSON; ${PROBLEMS[printParseErrorCode(error)] ?? "it has a character that JSON does not allow"}`;

/** Any JSON text without its comments and final commas. `refuse` gets the first thing that is wrong with it. */
export function strictJson(text: string, refuse: (line: number, problem: string) => never): string {
  const cuts: [offset: number, length: number][] = [];
  let depth = 0;
  /** The last comma, as long as no value has followed it. */
  let comma: number | undefined;
  const onLiteralValue = (): void => {
    comma = undefined;
  };
  const begin = (offset: number): void => {
    comma = undefined;
    if (++depth > MOST_DEPTH) refuse(lineAt(text, offset), TOO_DEEP);
  };
  const end = (): void => {
    if (comma !== undefined) cuts.push([comma, 1]);
    comma = undefined;
    depth--;
  };
  const visitor: JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onLiteralValue,
    onSeparator(mark, offset) {
      comma = mark === "," ? offset : undefined;
    },
    onComment: (offset, length) => cuts.push([offset, length]),
    onError: (error, offset) => refuse(lineAt(text, offset), explain(error)),
  };
  visit(text, visitor, { allowTrailingComma: true });

  let [strict, from] = ["", 0];
  for (const [offset, length] of cuts.sort(([a], [b]) => a - b)) {
    strict += text.slice(from, offset);
    from = offset + length;
  }
  return strict + text.slice(from);
}

/** Text from a web page or a word processor has spaces that JSON does not allow, such as no-break ones. */
export const withPlainBlanks = (text: string): string => text.replace(/[^\S\r\n]|\u200B/g, " ");

/** A JSON object as people type it, with comments and final commas. One with nothing in it is `{}`. */
export class TypedJson {
  /** What keeps it from being read. It quotes no value, which could be a secret. */
  readonly problem: { line: number; text: string } | undefined;
  readonly #root: Node | undefined;

  constructor(readonly text: string) {
    const errors: ParseError[] = [];
    this.#root = parseTree(withPlainBlanks(text), errors, {
      allowTrailingComma: true,
      allowEmptyContent: true,
    });
    const [error] = errors;
    const twice = this.#root && repeatedName(this.#root);
    const at = (offset: number, problem: string): TypedJson["problem"] => ({
      line: lineAt(text, offset),
      text: problem,
    });
    if (error) {
      this.problem = at(error.offset, explain(error.error));
    } else if (this.#root && this.#root.type !== "object") {
      this.problem = at(this.#root.offset, "it must hold one object, between { and }");
    } else if (twice) {
      this.problem = at(twice.offset, `"${String(twice.value).slice(0, 60)}" is given twice`);
    }
  }

  /** A number comes as its digits, since it may be a long id. */
  get fields(): Record<string, unknown> {
    const fields: Record<string, unknown> = this.#root ? getNodeValue(this.#root) : {};
    for (const [name, value] of (this.#root?.children ?? []).map(({ children = [] }) => children)) {
      if (value?.type === "number")
        fields[name?.value] = this.text.slice(value.offset, value.offset + value.length);
    }
    return fields;
  }

  /** The line of the name at a path, if it is there. */
  lineOf(path: string[]): number | undefined {
    const property = this.nodeAt(path)?.parent;
    return property && lineAt(this.text, property.offset);
  }

  nodeAt(path: string[]): Node | undefined {
    return this.#root && findNodeAtLocation(this.#root, path);
  }
}

/** JSON would let the last one win, and a reader may have seen only the first. */
function repeatedName({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<unknown>();
  const names = type === "object" ? children.map((property) => property.children?.[0]) : [];
  return (
    names.find((name) => seen.size === seen.add(name?.value).size) ?? children.map(repeatedName).find(Boolean)
  );
}
