import { usageError } from "../errors.ts";
import { isLink, isUuid, parseDisplayNumber } from "./reference.ts";

// Ids are opaque, so no word can be proved to be one. But the ids of one list look alike, and the other cells
// of a row do not. That is how a list is told from a row, whose stray `2` would name an unrelated finding.

/** Equal for words that look like the same sort of thing. */
export function shapeOf(word: string): string {
  if (parseDisplayNumber(word)) return "number";
  if (isLink(word)) return "link";
  if (isUuid(word)) return "uuid";
  const prefix = /^([a-z]+)_(?:[\da-f]{6,}|[a-z]*\d\w*)$/i.exec(word)?.[1];
  if (prefix) return `${prefix}_`;
  return /^[\w-]*\d[\w-]*$/.test(word) && /[a-z]/i.test(word) ? "code" : "text";
}

export const looksLikeId = (word: string): boolean => shapeOf(word) !== "text";

/** Unlike a number or a code, which a count or a host name can be too. */
export const isSurelyId = (word: string): boolean => /^(link|uuid|.*_)$/.test(shapeOf(word));

/** A word of a sentence, or the title of a column that we do not know. */
export const isPlainWord = (word: string): boolean => /^\p{L}+[.:!?]*$/u.test(word);

export const areAlike = (words: readonly string[]): boolean => new Set(words.map(shapeOf)).size <= 1;

/** What a script or a spreadsheet leaves in place of a value, or makes of a number. */
const NO_VALUE = /^(null|undefined|true|false|NaN|-.*|#(?!([a-z]+-)?\d+$).*|\d+\.\d+|[\d.]+e[+-]\d+)$/i;

/** Refuses what no id is. `where` names its place in the list. */
export function requireId(id: string, where: string): string {
  const stray = isLink(id) ? /[\s\p{Cc}|]|,https?:/u : /[^!-~]|[,;|"'`<>{}[\]()/\\]/;
  if (parseDisplayNumber(id) || (id && !stray.test(id) && !NO_VALUE.test(id))) return id;
  throw usageError(`${where} of the id list is not an id: "${id.slice(0, 60)}"`);
}
