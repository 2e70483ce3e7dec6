import { SCOPE_NAMES, type Scope } from "../api/scopes.ts";
import { PROVIDERS, type Provider } from "../api/tickets.ts";
import { parseAccountName } from "../auth/config.ts";
import { BUILT_IN_PROFILES, isSameName, parseProfileName } from "../auth/profiles.ts";
import { usageError } from "../errors.ts";
import { isRecord } from "../input/json.ts";
import { nearest } from "../input/near-match.ts";
import { union } from "../input/sets.ts";
import { unwrapPasted } from "../input/text.ts";
import { parseChoice, parseChoices } from "../input/values.ts";
import { limitsIn, parseLimits } from "./sla.ts";

// What can be set. No key takes a URL, a token, a file or a command, since a project's file arrives with any clone.

export const MATCHES = ["exact", "loose"] as const;
export type Match = (typeof MATCHES)[number];

export interface Values {
  provider: Provider;
  collection: string;
  /** As --sla takes it. */
  sla: string;
  match: Match;
  "read-only": boolean;
  account: string;
  workspace: string;
  [profile: `profiles.${string}`]: Scope[];
}

export type Key = keyof Values;

/** The values of one file. */
export type SomeValues = Partial<Values>;

export const PLAIN_KEYS = [
  "provider",
  "collection",
  "read-only",
  "account",
  "workspace",
  "sla",
  "match",
] as const;
export const PROJECT_ONLY: readonly Key[] = ["account", "workspace"];

/** These keep a command from acting where it should not, so a folder's file takes them from the files above it. */
export const INHERITED: readonly Key[] = ["read-only", "workspace", "account"];

/** A key in its usual spelling. Letter case, `-` and `_` make no difference. */
export const spelled = (name: string): string =>
  [...PLAIN_KEYS, "profiles", "version"].find((key) => isSameName(key, name)) ?? name;

/** The name under which a file has a key, or would get it. */
const nameIn = (fields: object, key: string): string =>
  Object.keys(fields).find((name) => spelled(name) === key) ?? key;

export const profileIn = (key: string): string | undefined => /^profiles\.(.*)$/s.exec(key)?.[1];

/** Where a key stands in a file. */
export function pathOf(key: Key, fields: object): [string] | [string, string] {
  const profile = profileIn(key);
  return profile === undefined ? [nameIn(fields, key)] : [nameIn(fields, "profiles"), profile];
}

export const isPlainKey = (key: string): key is (typeof PLAIN_KEYS)[number] =>
  PLAIN_KEYS.some((known) => known === key);

/** What was most likely meant by a key that does not exist. */
export function guessKey(typed: string): string | undefined {
  return nearest(typed.split(".")[0] ?? "", [...PLAIN_KEYS, "profiles"]);
}

export function parseKey(typed: string): Key {
  const key = unwrapPasted(typed).replace(/^[^.]+/, spelled);
  const profile = profileIn(key);
  if (profile !== undefined) return `profiles.${parseProfileName(profile)}`;
  if (isPlainKey(key)) return key;
  const guess = guessKey(key)?.replace("profiles", "$&.NAME");
  throw usageError(
    `unknown key "${key}"; ${guess ? `did you mean ${guess}? The` : "the"} keys are ${PLAIN_KEYS.join(", ")} and profiles.NAME`,
  );
}

/** A value as it was typed, or as a file holds it: one word, or a list of them. */
export function parseValue(key: Key, given: unknown): Values[Key] {
  if (key === "sla") return parseSla(given);
  const words = [given].flat();
  const isProfile = !isPlainKey(key);
  if (
    !words.every((word) => /^(string|number|boolean)$/.test(typeof word)) ||
    (!isProfile && words.length > 1)
  ) {
    throw usageError(`${key} takes ${isProfile ? "a list of scopes" : "one value"}`);
  }
  const text = unwrapPasted(words.join(","));
  if (!/[^\s,]/.test(text)) throw usageError(`${key} is empty`);
  if (isProfile) return parseScopes(text);
  if (key === "provider") return parseChoice(text, PROVIDERS, "provider");
  if (key === "match") return parseChoice(text, MATCHES, "match");
  if (key === "account") return parseAccountName(text);
  if (key === "read-only") return parseSwitch(key, text);
  if (/^[!-~]{1,200}$/.test(text) && !text.includes("/")) return text;
  throw usageError(`${key} takes an id, which has no blank or slash`);
}

/** A file may also have a list of limits, or `{"critical": "7d"}`. */
function parseSla(given: unknown): string {
  const words = isRecord(given)
    ? Object.entries(given).map((pair) => pair.join("="))
    : [given].flat().map(String);
  if (words.join("").trim() === "") throw usageError("sla is empty");
  parseLimits(words, "sla");
  return limitsIn(words, "sla").join(",");
}

/** A built-in profile stands for its scopes. */
function parseScopes(text: string): Scope[] {
  const meanings = new Map<string, Scope[]>([
    ...BUILT_IN_PROFILES.flatMap(({ name, scopes }) => (scopes ? [[name, scopes] as const] : [])),
    ...SCOPE_NAMES.map((scope): [string, Scope[]] => [scope, [scope]]),
  ]);
  return union(parseChoices(text, [...meanings.keys()], "scope").flatMap((name) => meanings.get(name) ?? []));
}

function parseSwitch(key: Key, text: string): boolean {
  const [, on, off] = /^(?:(true|yes|on|1)|(false|no|off|0))$/i.exec(text) ?? [];
  if (!on && !off) throw usageError(`${key} takes true or false, not "${text}"`);
  return !!on;
}
