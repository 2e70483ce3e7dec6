import { usageError } from "../errors.ts";
import { expandHome } from "../input/path.ts";
import { parseReference, type RecordKind } from "../input/reference.ts";
import { unwrapPasted } from "../input/text.ts";
import { DAY_MS, parseDuration, parseTime } from "../input/time.ts";
import { parseChoice, parseChoices, parseInteger, splitList } from "../input/values.ts";
import type { Env } from "../system.ts";

/** What a shell can offer for a value. */
export type Completion = readonly string[] | "file" | "account";

/** A flag or an argument. Its name comes from its key: `secretFile` is `--secret-file`. */
export interface Flag<T> {
  help: string;
  /** Stands for the value in help. A flag without one is a switch. */
  value?: string;
  short?: string;
  completion?: Completion;
  position?: "required" | "optional" | "many";
  /** For another program's arguments, which may be empty or look like flags. */
  verbatim?: boolean;
  /** Gets every occurrence, and `name` as the user knows it. None is empty. */
  parse(typed: string[], name: string, around: Surroundings): T;
}

/** What an age and a `~` are relative to. */
export interface Surroundings {
  now: number;
  env: Env;
}

export type Flags = Record<string, Flag<unknown>>;
export type Parsed<F extends Flags> = { [K in keyof F]: F[K] extends Flag<infer T> ? T : never };

type Convert<T> = (typed: string, name: string, around: Surroundings) => T;

export function toggle(help: string, short?: string): Flag<boolean> {
  return { help, short, parse: (typed) => typed.length > 0 };
}

/** A flag with one value. Two different ones are refused, where letting the last win would hide a mistake. */
export function single<T>(value: string, help: string, convert: Convert<T>): Flag<T | undefined> {
  return {
    value,
    help,
    parse([first, ...others], name, around) {
      if (others.some((other) => other !== first)) {
        throw usageError(`${name} takes one value, and was given several`);
      }
      return first === undefined ? undefined : convert(first, name, around);
    },
  };
}

export function text(value: string, help: string): Flag<string | undefined> {
  return single(value, help, (typed) => typed);
}

/** An id or a name. Quotes and blanks around it, such as the carriage return of a Windows file, are dropped. */
export function id(value: string, help: string): Flag<string | undefined> {
  return single(value, help, unwrapPasted);
}

/** An id, or a link to its record. */
export function reference(kind: RecordKind, help: string, value = "id"): Flag<string | undefined> {
  return single(value, help, (typed) => parseReference(typed, kind));
}

export function file(help: string): Flag<string | undefined> {
  return { ...single("file", help, (typed, _, { env }) => expandHome(typed, env)), completion: "file" };
}

export function files(help: string): Flag<string[]> {
  const parse: Flag<string[]>["parse"] = (typed, _, { env }) => typed.map((path) => expandHome(path, env));
  return { value: "file", help, completion: "file", parse };
}

export function integer(value: string, help: string, min: number, max: number): Flag<number | undefined> {
  return single(value, help, (typed, name) => parseInteger(typed, name, min, max));
}

export function duration(help: string): Flag<number | undefined> {
  return single("duration", help, (typed, name) => parseDuration(typed, name));
}

const UNITS = { ms: 1, s: 1000, d: DAY_MS };

/** A duration, counted in `unit`, which a bare number is in too. */
export function durationIn(
  unit: keyof typeof UNITS,
  help: string,
  min: number,
  max: number,
): Flag<number | undefined> {
  return single("duration", help, (typed, name) => {
    const amount = parseDuration(typed, name, unit) / UNITS[unit];
    const isTooFine = unit === "d" && !Number.isInteger(amount);
    if (amount >= min && amount <= max && !isTooFine) return amount;
    throw usageError(
      `${name} takes ${isTooFine ? "whole days" : `from ${min}${unit} to ${max}${unit}`}, not "${typed}"`,
    );
  });
}

export function time(help: string, side?: "end"): Flag<number | undefined> {
  return single("time", help, (typed, name, { now }) => parseTime(typed, name, now, side));
}

const withChoices = (help: string, choices: readonly string[]): string =>
  choices.length > 8 ? help : `${help}: ${choices.join(", ")}`;

export function choice<const T extends string>(
  value: string,
  help: string,
  choices: readonly T[],
): Flag<T | undefined> {
  const flag = single(value, withChoices(help, choices), (typed, name) => {
    if (typed.includes(",")) throw usageError(`${name} takes one ${value}, not a list`);
    return parseChoice(typed, choices, value);
  });
  return { ...flag, completion: choices };
}

/** Comma-separated or repeated, in any letter case. */
export function choices<T extends string>(
  value: string,
  help: string,
  all: readonly T[],
): Flag<T[] | undefined> {
  return {
    value: `${value},...`,
    help: withChoices(help, all),
    completion: all,
    parse(typed, name) {
      if (typed.length === 0) return undefined;
      const chosen = parseChoices(typed.join(" "), all, value);
      if (chosen.length === 0) throw usageError(`${name} is empty`);
      return [...new Set(chosen)];
    },
  };
}

/** Separated by commas or blanks, or repeated, with any values. */
export function list(value: string, help: string, read = (item: string): string => item): Flag<string[]> {
  return { value, help, parse: (typed, name) => [...new Set(splitList(typed, name).map(read))] };
}

/** Repeated, for values that may hold commas. */
export function repeated(value: string, help: string, short?: string): Flag<string[]> {
  return { value, help, short, parse: (typed) => typed };
}

export function withDefault<T>(flag: Flag<T | undefined>, fallback: NoInfer<T>): Flag<T> {
  return {
    ...flag,
    help: `${flag.help} (default: ${fallback})`,
    parse: (...args) => flag.parse(...args) ?? fallback,
  };
}

export function required<T>(flag: Flag<T | undefined>): Flag<T> {
  return {
    ...flag,
    position: flag.position === "optional" ? "required" : flag.position,
    parse(typed, name, around) {
      if (typed.length === 0) throw usageError(`missing ${name}`);
      return flag.parse(typed, name, around) as T;
    },
  };
}

export function argument<T>(flag: Flag<T>, position: Flag<T>["position"] = "optional"): Flag<T> {
  return { ...flag, position };
}

export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Refuses flags that contradict each other. */
export function atMostOne<T extends object>(input: T, ...keys: (keyof T & string)[]): void {
  const given = keys.filter((key) => input[key] !== undefined && input[key] !== false);
  if (given.length > 1) throw usageError(`${given.map(flagName).join(" and ")} do not go together`);
}

export const yes = toggle("Do not ask first", "-y");
export const dryRun = toggle("Show what would be done, and change nothing");
