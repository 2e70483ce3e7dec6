import { usageError } from "../errors.ts";
import { nearest } from "./near-match.ts";
import { unwrapPasted } from "./text.ts";

/** A name as it is compared: without letter case, and with `-`, `_` and blanks alike. */
export const fold = (text: string): string =>
  unwrapPasted(text)
    .toLowerCase()
    .replace(/[\s-]+/g, "_");

/** An error lists the choices unasked if there are no more than this. */
export const FEW_CHOICES = 8;

/** One of `choices`, in any letter case and with `-` or a space for `_`. `what` names the kind of value. */
export function parseChoice<T extends string>(typed: string, choices: readonly T[], what: string): T {
  const match = choices.find((choice) => fold(choice) === fold(typed));
  if (match) return match;
  const guess = nearest(typed, choices);
  const all = choices.join(", ");
  const advice = guess
    ? `did you mean ${guess}?${choices.length <= FEW_CHOICES ? ` The choices are ${all}` : ""}`
    : `choose from ${all}`;
  throw usageError(`unknown ${what} "${typed}"; ${advice}`);
}

/**
 * Several of `choices`, between commas or blanks. Two words that together are a choice count as one, unless the
 * first is an earlier choice by itself.
 */
export function parseChoices<T extends string>(typed: string, choices: readonly T[], what: string): T[] {
  return unwrapPasted(typed)
    .split(",")
    .flatMap((part) => {
      const words = part.split(/\s+/).filter(Boolean);
      const chosen: T[] = [];
      while (words.length > 0) {
        const readings = [words[0] ?? "", words.slice(0, 2).join(" ")].map(fold);
        const isPair = choices.map(fold).find((choice) => readings.includes(choice)) === readings[1];
        chosen.push(parseChoice(words.splice(0, isPair ? 2 : 1).join(" "), choices, what));
      }
      return chosen;
    });
}

/**
 * Items between commas or blanks, however the shell has cut them into words: `1, 2, 3` arrives as three, and
 * PowerShell's `1,2,3` as "1 2 3". A gap, as an unset variable leaves, is refused.
 */
export function splitList(words: readonly string[], what: string): string[] {
  if (words.length === 0) return [];
  const items = words
    .map(unwrapPasted)
    .join(" ")
    .split(/\s*,\s*|\s+/)
    .map(unwrapPasted);
  if (items.includes("")) throw usageError(`${what} has an empty value`);
  return items;
}

const numberReader =
  (noun: string, shape: RegExp) =>
  (typed: string, what: string, min: number, max: number): number => {
    const value = shape.test(typed.trim()) ? Number(typed) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw usageError(`${what} takes a ${noun} from ${min} to ${max}, not "${typed}"`);
  };

export const parseInteger = numberReader("whole number", /^\d+$/);
export const parseNumber = numberReader("number", /^(\d*\.)?\d+$/);

/** `key=value`, split at the first `=`. The value may be a secret, so no message quotes it. */
export function parseAssignment(typed: string, what: string): [key: string, value: string] {
  const at = typed.indexOf("=");
  if (at < 1) throw usageError(`${what} takes key=value`);
  return [typed.slice(0, at), typed.slice(at + 1)];
}
