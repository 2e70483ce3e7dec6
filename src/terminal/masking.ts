import { isRecord } from "../input/json.ts";

const MASK = "********";

/** A short password may be an ordinary word, so only a whole value that equals it is taken for it. */
const SHORTEST_PART = 8;

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapTexts(inner, change)]));
}

/** An answer in which the secrets that we sent are masked, should the platform repeat them. */
export function withoutSecrets<T>(answer: T, secrets: readonly string[] = []): T {
  const mask = (text: string, secret: string): string =>
    text === secret || secret.length >= SHORTEST_PART ? text.replaceAll(secret, MASK) : text;
  return secrets.length === 0 ? answer : (mapTexts(answer, (text) => secrets.reduce(mask, text)) as T);
}

const HOLDS_LOGIN =
  /^(args|arguments|result|output|headers?|\w*_headers|raw\w*|\w*body)$|authorization|cookie|password|secret|token|api_?key/i;

/** An answer about a target, with every field masked whose name says that it may hold a login. */
export function withoutLogins(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutLogins);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    const isMasked =
      HOLDS_LOGIN.test(key) && !!inner && (typeof inner === "string" || typeof inner === "object");
    return [key, isMasked ? `${MASK} (--full shows it)` : withoutLogins(inner)];
  });
  return Object.fromEntries(entries);
}
