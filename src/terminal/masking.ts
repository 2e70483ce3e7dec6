import { isRecord } from "../input/json.ts";
import { parseUrl } from "../input/url.ts";

const MASK = "********";

/** A shorter secret may be an ordinary word, so only a whole value that equals it is taken for it. */
const SHORTEST_PART = 6;

/** The fields of a request that hold one. `value` is that of a header which a scan is to send. */
const SECRET_FIELD = /^(password|totp_secret|access_token|value)$/;

/** Changes every text of a JSON value. `key` is the field that holds it, or its list. */
function mapTexts(value: unknown, change: (text: string, key: string) => string, key = ""): unknown {
  if (typeof value === "string") return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, key));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, mapTexts(inner, change, name)]),
  );
}

/** The passwords and tokens that the body of a request holds, however deep. */
export function secretsIn(body: unknown): string[] {
  if (Array.isArray(body)) return body.flatMap(secretsIn);
  if (!isRecord(body) || Buffer.isBuffer(body)) return [];
  return Object.entries(body).flatMap(([key, inner]) => {
    const isSecret = SECRET_FIELD.test(key) && (key !== "value" || "name" in body);
    return isSecret && typeof inner === "string" ? [inner] : secretsIn(inner);
  });
}

/** A text or an answer in which these secrets are masked, should the platform repeat them. */
export function withoutSecrets<T>(answer: T, secrets: readonly string[]): T {
  // The platform may quote the JSON of the request.
  const forms = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const mask = (text: string, secret: string): string =>
    text === secret || secret.length >= SHORTEST_PART ? text.replaceAll(secret, MASK) : text;
  return forms.length === 0 ? answer : (mapTexts(answer, (text) => forms.reduce(mask, text)) as T);
}

const HARMLESS =
  /^(id|\w+_id|name|title|task|kind|type|status|state|severity|method|tool_name|content_type|timestamp|\w+_at)$/;

/** An answer about a target, whose shape is not published. Only the texts that are known to hold no login are left. */
export function withoutLogins(answer: unknown): unknown {
  return mapTexts(answer, (text, key) => {
    if (text === "" || HARMLESS.test(key)) return text;
    const url = key === "url" ? parseUrl(text) : undefined;
    return url?.host ? `${url.origin}${url.pathname}${url.search ? "?…" : ""}` : "(hidden without --full)";
  });
}
