import { parseUrl } from "../api/address.ts";
import { usageError } from "../errors.ts";

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

/** The choice that a mistyped word most likely meant, if one is close. */
export function nearest(typed: string, choices: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, 80);
  const [best] = choices
    .map((choice) => ({ choice, distance: editDistance(word, choice.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(word.length, best.choice.length) / 2 ? best.choice : undefined;
}

/** One of `choices`, in any letter case and with `-` for `_`. `what` names the kind of value. */
export function parseChoice<T extends string>(typed: string, choices: readonly T[], what: string): T {
  const fold = (text: string): string => text.trim().toLowerCase().replaceAll("-", "_");
  const match = choices.find((choice) => fold(choice) === fold(typed));
  if (match) return match;
  const guess = nearest(typed, choices);
  const advice = guess ? `did you mean ${guess}?` : `choose from ${choices.join(", ")}`;
  throw usageError(`unknown ${what} "${typed}"; ${advice}`);
}

/** The one item whose id, or else whose name in any letter case, is `typed`. */
export function findByIdOrName<T extends { id: string }>(
  typed: string,
  items: readonly T[],
  nameOf: (item: T) => unknown,
): T | undefined {
  const byId = items.find(({ id }) => id === typed);
  const named = items.filter((item) => String(nameOf(item)).toLowerCase() === typed.toLowerCase());
  if (byId || named.length <= 1) return byId ?? named[0];
  throw usageError(`"${typed}" names more than one; use an id: ${named.map(({ id }) => id).join(", ")}`);
}

export function splitList(typed: string, what: string): string[] {
  const items = typed.split(/[\s,]+/).filter(Boolean);
  if (items.length === 0) throw usageError(`${what} is empty`);
  return items;
}

export function parseInteger(typed: string, what: string, min: number, max: number): number {
  const value = /^\d+$/.test(typed.trim()) ? Number(typed) : Number.NaN;
  if (value >= min && value <= max) return value;
  throw usageError(`${what} takes a whole number from ${min} to ${max}, not "${typed}"`);
}

export function parseNumber(typed: string, what: string, min: number, max: number): number {
  const value = /^\d*\.?\d+$/.test(typed.trim()) ? Number(typed) : Number.NaN;
  if (value >= min && value <= max) return value;
  throw usageError(`${what} takes a number from ${min} to ${max}, not "${typed}"`);
}

export function parseHttpUrl(typed: string, what: string): URL {
  const url = /^https?:\/\//i.test(typed.trim()) ? parseUrl(typed.trim()) : undefined;
  if (!url) throw usageError(`${what} takes a URL that starts with http:// or https://`);
  return url;
}

/** `key=value`, split at the first `=`. The value may be a secret, so no message quotes it. */
export function parseAssignment(typed: string, what: string): [key: string, value: string] {
  const at = typed.indexOf("=");
  if (at < 1) throw usageError(`${what} takes key=value`);
  return [typed.slice(0, at), typed.slice(at + 1)];
}
