import { usageError } from "../errors.ts";
import { expandHome } from "../input/path.ts";
import { parseReference, type RecordKind } from "../input/reference.ts";
import { unwrapPasted } from "../input/text.ts";
import { DAY_MS, parseDuration, parseFutureTime, parseTime } from "../input/time.ts";
import { parseChoice, parseChoices, parseInteger, parseNumber, splitList } from "../input/values.ts";
import type { Flag, Flags, Surroundings, Traits } from "./input.ts";

export type { Parsed } from "./input.ts";

type Optional<T> = Flag<T | undefined>;
type Convert<T> = (typed: string, name: string, around: Surroundings) => T;

export function toggle(help: string, traits?: Traits): Flag<boolean> {
  return { type: "boolean", help, ...traits, parse: (typed) => typed.length > 0 };
}

/** A flag with one value. Two different ones are refused, where letting the last win would hide a mistake. */
export function single<T>(value: string, help: string, convert: Convert<T>, traits?: Traits): Optional<T> {
  const parse: Optional<T>["parse"] = ([first, ...others], name, around) => {
    if (others.some((other) => other !== first)) {
      throw usageError(`${name} takes one value, and was given several`);
    }
    return first === undefined ? undefined : convert(first, name, around);
  };
  return { type: "string", value, help, ...traits, parse };
}

/** A flag that may be repeated. */
export function several<T>(value: string, help: string, parse: Flag<T>["parse"], traits?: Traits): Flag<T> {
  return { type: "string", isList: true, value, help, ...traits, parse };
}

export function text(value: string, help: string, traits?: Traits): Optional<string> {
  return single(value, help, (typed) => typed, traits);
}

/** An id or a name. Quotes and blanks around it, such as the carriage return of a Windows file, are dropped. */
export function id(value: string, help: string, traits?: Traits): Optional<string> {
  return single(value, help, unwrapPasted, traits);
}

/** One word for a filter that the platform matches exactly, where a list would match nothing. */
export function word(value: string, help: string, traits?: Traits): Optional<string> {
  return single(value, help, (typed, name) => unwrapPasted(one(typed, name, value)), traits);
}

function one(typed: string, name: string, value: string): string {
  if (typed.includes(",")) throw usageError(`${name} takes one ${value}, not a list`);
  return typed;
}

/** An id, or a link to its record. */
export function reference(kind: RecordKind, help: string, traits?: Traits): Optional<string> {
  return single(kind, help, (typed) => parseReference(typed, kind), traits);
}

export function file(help: string, traits?: Traits): Optional<string> {
  return single("file", help, (path, _, { env }) => expandHome(path, env), { completes: "file", ...traits });
}

export function files(help: string, traits?: Traits): Flag<string[]> {
  const parse: Flag<string[]>["parse"] = (typed, _, { env }) => typed.map((path) => expandHome(path, env));
  return several("file", help, parse, { completes: "file", ...traits });
}

export function integer(help: string, min: number, max: number, traits?: Traits): Optional<number> {
  const flag = single("n", help, (typed, name) => parseInteger(typed, name, min, max), traits);
  return { ...flag, type: "integer", range: [min, max] };
}

export function number(value: string, help: string, min: number, max: number): Optional<number> {
  const flag = single(value, help, (typed, name) => parseNumber(typed, name, min, max));
  return { ...flag, type: "number", range: [min, max] };
}

export function duration(help: string, traits?: Traits): Optional<number> {
  return single("duration", help, (typed, name) => parseDuration(typed, name), traits);
}

const UNITS = { ms: 1, s: 1000, d: DAY_MS };

/** A duration, counted in `unit`, which a bare number is in too. */
export function durationIn(
  unit: keyof typeof UNITS,
  help: string,
  min: number,
  max: number,
): Optional<number> {
  return single("duration", help, (typed, name) => {
    const amount = parseDuration(typed, name, unit) / UNITS[unit];
    const isTooFine = unit === "d" && !Number.isInteger(amount);
    if (amount >= min && amount <= max && !isTooFine) return amount;
    throw usageError(
      `${name} takes ${isTooFine ? "whole days" : `from ${min}${unit} to ${max}${unit}`}, not "${typed}"`,
    );
  });
}

export function time(help: string, traits?: Traits): Optional<number> {
  return single("time", help, (typed, name, { now }) => parseTime(typed, name, now), traits);
}

/** A time that ends a range, so a date stands for the end of its day. */
export function endTime(help: string): Optional<number> {
  return single("time", help, (typed, name, { now }) => parseTime(typed, name, now, "end"));
}

/** A time to come: a date, which includes its whole day, or a duration from now. */
export function futureTime(help: string, traits?: Traits): Optional<number> {
  return single("time", help, (typed, name, { now }) => parseFutureTime(typed, name, now), traits);
}

export function choice<const T extends string>(
  value: string,
  help: string,
  choices: readonly T[],
  traits?: Traits,
): Optional<T> {
  const convert: Convert<T> = (typed, name) => parseChoice(one(typed, name, value), choices, value);
  return { ...single(value, help, convert, traits), choices };
}

/** Comma-separated or repeated, in any letter case. */
export function choices<T extends string>(
  value: string,
  help: string,
  all: readonly T[],
  traits?: Traits,
): Optional<T[]> {
  const parse: Optional<T[]>["parse"] = (typed, name) => {
    if (typed.length === 0) return undefined;
    const chosen = parseChoices(typed.join(" "), all, value);
    if (chosen.length === 0) throw usageError(`${name} is empty`);
    return [...new Set(chosen)];
  };
  return { ...several(value, help, parse, traits), choices: all };
}

/** Separated by commas or blanks, or repeated, with any values. */
export function list(value: string, help: string, traits?: Traits): Flag<string[]> {
  return several(value, help, (typed, name) => [...new Set(splitList(typed, name))], traits);
}

/** Repeated, for values that may hold commas. */
export function repeated(value: string, help: string, traits?: Traits): Flag<string[]> {
  return several(value, help, (typed) => typed, traits);
}

export function withDefault<T extends string | number>(flag: Optional<T>, fallback: NoInfer<T>): Flag<T> {
  return { ...flag, default: fallback, parse: (...args) => flag.parse(...args) ?? fallback };
}

export function required<T>(flag: Optional<T>): Flag<T> {
  // The parser refuses a command line without it.
  return { ...(flag as Flag<T>), required: "always" };
}

/** Required, but any of `others` will do in its place. */
export function requiredUnless<T>(others: string[], flag: Flag<T>): Flag<T> {
  return { ...flag, required: "always", unless: others };
}

/** For a value that the command asks a person for, and that a script must give. */
export function asked<T>(flag: Flag<T>): Flag<T> {
  return { ...flag, required: "in scripts" };
}

export function argument<T>(flag: Flag<T>): Flag<T> {
  return { ...flag, isArgument: true };
}

/** Changes every flag of a set. */
export function each<F extends Flags>(flags: F, change: (flag: Flag<unknown>) => Traits): F {
  const changed = Object.entries(flags).map(([key, flag]) => [key, { ...flag, ...change(flag) }]);
  return Object.fromEntries(changed);
}

/** Lists some flags under a heading in help. */
export function section<F extends Flags>(heading: string, flags: F): F {
  return each(flags, () => ({ heading }));
}

export const yes = toggle("Skip the confirmation prompt; a script needs this", { short: "-y" });
export const dryRun = toggle("Show what would be done, and change nothing", { changesNothing: true });
