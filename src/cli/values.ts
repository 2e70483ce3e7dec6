import { usageError } from "../errors.ts";
import { unwrapPasted } from "../input/text.ts";
import { FEW_CHOICES } from "../input/values.ts";
import { type Flags, nameIn, type Parsed, type Surroundings, type Typed } from "./input.ts";

/** Turns the typed words into the values that a command gets. */
export function parseValues<F extends Flags>(flags: F, typed: Typed, around: Surroundings): Parsed<F> {
  const entries = Object.entries(flags).map(([key, flag]) => {
    const [name, words] = [nameIn(flags, key), typed[key] ?? []];
    // As an unset shell variable leaves it: `--scan "$ID"`.
    if (!flag.verbatim && words.some((word) => unwrapPasted(word) === ""))
      throw usageError(`${name} is empty`);
    return [key, flag.parse(words, name, around)];
  });
  return Object.fromEntries(entries);
}

/** Names two flags that were given and do not go together. */
export function conflictIn(flags: Flags, typed: Typed): string | undefined {
  const given = Object.keys(flags).filter((key) => typed[key]);
  const clashes = (key: string, other: string): boolean => !!flags[key]?.conflicts?.includes(other);
  for (const first of given) {
    const second = given.find((other) => clashes(first, other) || clashes(other, first));
    if (second) return `${nameIn(flags, first)} and ${nameIn(flags, second)} do not go together`;
  }
  return undefined;
}

/** Says which required flag is missing, or which flag lacks another that it needs. */
export function unmetRule(flags: Flags, typed: Typed): string | undefined {
  const name = (key: string): string => nameIn(flags, key);
  for (const [key, { required, unless = [], needs, advice, choices }] of Object.entries(flags)) {
    if (typed[key] && needs?.every((other) => !typed[other])) {
      return `${name(key)} needs ${needs.map(name).join(" or ")}${advice ? `; ${advice}` : ""}`;
    }
    const ways = [key, ...unless];
    if (required !== "always" || ways.some((way) => typed[way])) continue;
    const offer = choices && choices.length <= FEW_CHOICES ? `; choose from ${choices.join(", ")}` : "";
    return `missing ${ways.map(name).join(" or ")}${offer}`;
  }
  return undefined;
}
