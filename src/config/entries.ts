import { CliError, Exit, toCliError } from "../errors.ts";
import { isRecord } from "../input/json.ts";
import { guessKey, isPlainKey, parseKey, parseValue, type SomeValues } from "./keys.ts";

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
  { profiles, version: _, ...plain }: Record<string, unknown>,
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

  for (const [name, value] of Object.entries(plain)) {
    if (isPlainKey(name)) take([name], value);
    else entries.warnings.push(`${placeOf([name])}: ${unknownKey(name)}`);
  }
  if (isRecord(profiles)) {
    for (const [name, scopes] of Object.entries(profiles)) take(["profiles", name], scopes);
  } else if (profiles !== undefined && profiles !== null) {
    const problem = 'profiles takes names with their scopes, as in {"triage": ["vulnerabilities:read"]}';
    entries.errors.push(badSettings(placeOf(["profiles"]), problem, fix));
  }
  return entries;
}

function unknownKey(name: string): string {
  const guess = guessKey(name);
  const meant = guess === "profiles" ? '"profiles": {"NAME": [SCOPES]}' : `"${guess}"`;
  return `the key "${name.slice(0, 60)}" is unknown, and is ignored${guess ? `; did you mean ${meant}?` : ""}`;
}
