import { applyEdits, createScanner, type Edit, type Node } from "jsonc-parser/lib/esm/main.js";
import { TypedJson, withPlainBlanks } from "./typed-json.ts";

// Changes to JSON that a person has typed. The library's own `modify` moves comments to other keys.

const endOf = ({ offset, length }: Node): number => offset + length;

/** The text with the value at a path set. A new key goes last in its object. */
export function withValue(json: TypedJson, path: string[], value: unknown): string {
  const { text } = json;
  const again = (changed: string): string => withValue(new TypedJson(changed), path, value);
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  if (!json.nodeAt([])) return again(`${text.trim() && text.trimEnd() + eol}{}${eol}`);
  const content = JSON.stringify(value).replaceAll('","', '", "');
  const node = json.nodeAt(path);
  if (node) return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
  const holder = json.nodeAt(path.slice(0, -1));
  if (holder?.type !== "object") return again(withValue(json, path.slice(0, -1), {}));

  const last = holder.children?.at(-1);
  const brace = endOf(holder) - 1;
  const offset = text.slice(0, brace).trimEnd().length;
  const lineAt = (depth: number): string => eol + (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ").repeat(depth);
  const property = `${JSON.stringify(path.at(-1))}: ${content}`;
  const isOneLine = last && !/[\r\n]/.test(text.slice(holder.offset, brace));
  const added = isOneLine ? ` ${property}` : lineAt(path.length) + property + lineAt(path.length - 1);
  const comma = last && !commaAfter(text, last) ? [{ offset: endOf(last), length: 0, content: "," }] : [];
  return applyEdits(text, [...comma, { offset, length: brace - offset, content: added }]);
}

/** The text without the key at a path, one comma, and its line if nothing else is on that. */
export function withoutKey(json: TypedJson, path: string[]): string {
  const { text } = json;
  const property = json.nodeAt(path)?.parent;
  if (!property) return text;
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  const end = endOf(property) + Number(comma === endOf(property));
  const before = text.slice(0, property.offset);
  const offset = (/^[ \t]*[\r\n]/.test(text.slice(end)) ? before.replace(/(\r\n?|\n)[ \t]*$/, "") : before)
    .length;
  const apart: Edit[] = comma && comma !== endOf(property) ? [{ offset: comma, length: 1, content: "" }] : [];
  return applyEdits(text, [{ offset, length: end - offset, content: "" }, ...apart]);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(withPlainBlanks(text), true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
