import type { Identity } from "../../auth/identity.ts";
import { pinOf } from "../../cli/session.ts";
import { usageError } from "../../errors.ts";
import type { Headers } from "../../http/transport.ts";

const NAME_AND_VALUE = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t -~]*)$/;

/** These say who is calling, or how the request is framed. */
const OUR_OWN =
  /^(authorization|host|content-length|transfer-encoding|connection|upgrade|expect|keep-alive)$/;

/** A value may be a secret, so no message quotes it. */
export function parseHeaders(typed: string[], what: string): Record<string, string[]> {
  const headers: Record<string, string[]> = Object.create(null);
  for (const line of typed) {
    const [, name, value = ""] = NAME_AND_VALUE.exec(line.trim()) ?? [];
    if (!name) throw usageError(`${what} takes 'Name: value', in ASCII and on one line`);
    headers[name.toLowerCase()] = [...(headers[name.toLowerCase()] ?? []), value];
  }
  return headers;
}

/** Refuses a header that the tool sends itself, which would otherwise be dropped without a word. */
export function withoutOwn(headers: Record<string, string[]>, identity: Identity): Headers {
  const pin = pinOf(identity)?.header.toLowerCase();
  const own = Object.keys(headers).find((name) => OUR_OWN.test(name) || name === pin);
  if (own)
    throw usageError(
      `the header ${own} is pentestctl's own to send`,
      "for another caller, use --token-file or --workspace",
    );
  return Object.fromEntries(Object.entries(headers).map(([name, values]) => [name, values.join(", ")]));
}
