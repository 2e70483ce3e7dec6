import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { splitLines } from "./text.ts";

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

/** Text from a web page or a word processor has blanks that JSON does not know. */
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
      line: this.#lineAt(offset),
      text: problem,
    });
    if (error) {
      const why = PROBLEMS[printParseErrorCode(error.error)] ?? "it has a character that JSON does not allow";
      this.problem = at(error.offset, `not JSON; ${why}`);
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
    return property && this.#lineAt(property.offset);
  }

  nodeAt(path: string[]): Node | undefined {
    return this.#root && findNodeAtLocation(this.#root, path);
  }

  #lineAt(offset: number): number {
    return splitLines(this.text.slice(0, Math.min(offset, this.text.trimEnd().length))).length;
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
