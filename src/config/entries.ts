import { CliError, Exit, toCliError } from "../errors.ts";
import { isRecord } from "../input/json.ts";
import { A_SLIP, nearest } from "../input/near-match.ts";
import { guessKey, INHERITED, isPlainKey, parseKey, parseValue, type SomeValues, spelled } from "./keys.ts";

/** Without one of these a write is made, or a gate passes, so a near miss of one is an error. */
const isNearGuard = (name: string): boolean =>
  INHERITED.some((key) => key === guessKey(name)) || !!nearest(name, ["sla"], A_SLIP);

/** What one file says. A value that is wrong is left out, and is among the `errors`. */
export interface Entries {
  values: SomeValues;
  errors: CliError[];
  warnings: string[];
}

export const noEntries = (): Entries => ({ values: {}, errors: [], warnings: [] });

export const unreadable = (error: unknown): Entries => ({ ...noEntries(), errors: [toCliError(error)] });

/** `place` is a file, or a line of one. */
export function badSettings(place: string, problem: string, fix = "correct that line"): CliError {
  return new CliError(Exit.usage, "settings_invalid", `${place}: ${problem}`, { fix });
}

/** Reads a file's JSON. `placeOf` says where the key at a path stands, and `null` counts as unset. */
export function readEntries(
  fields: Record<string, unknown>,
  placeOf: (path: string[]) => string,
  fix?: string,
): Entries {
  const entries = noEntries();
  const take = (path: string[], value: unknown): void => {
    try {
      const key = parseKey(path.join("."));
      if (value !== null) Object.assign(entries.values, { [key]: parseValue(key, value) });
    } catch (error) {
      entries.errors.push(badSettings(placeOf(path), toCliError(error).message, fix));
    }
  };

  const refuse = (name: string, problem: string): unknown =>
    entries.errors.push(badSettings(placeOf([name]), problem, fix));

  const seen = new Set<string>();
  for (const [name, value] of Object.entries(fields)) {
    const key = spelled(name);
    if (seen.has(key)) refuse(name, `"${key}" is given twice`);
    else if (isPlainKey(key)) take([name], value);
    else if (key === "profiles" && isRecord(value)) {
      for (const [profile, scopes] of Object.entries(value)) take([name, profile], scopes);
    } else if (key === "profiles" && value !== null) {
      refuse(name, 'profiles takes names with their scopes, as in {"triage": ["vulnerabilities:read"]}');
    } else if (key !== "profiles" && key !== "version") {
      const guess = guessKey(name);
      const meant = guess === "profiles" ? '"profiles": {"NAME": [SCOPES]}' : `"${guess}"`;
      const unknown = `the key "${name.slice(0, 60)}" is unknown`;
      const advice = guess ? `; did you mean ${meant}?` : "";
      if (isNearGuard(name)) refuse(name, unknown + advice);
      else entries.warnings.push(`${placeOf([name])}: ${unknown}, and is ignored${advice}`);
    }
    seen.add(key);
  }
  return entries;
}
