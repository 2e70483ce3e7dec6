import { escape as escapeForHeader, unescape as unescapeUserInfo } from "node:querystring";
import { accountIn, DEFAULT_HEADER_PREFIX } from "../../../auth/config.ts";
import { accountName } from "../../../auth/identity.ts";
import type { Context } from "../../../cli/context.ts";
import { deliveryHeaders } from "../../../domain/webhooks/signer.ts";
import { USER_AGENT } from "../../../http/client.ts";
import type { Headers, Transport } from "../../../http/transport.ts";

export interface Outgoing {
  headers: Headers;
  body: Buffer;
}

export interface Answer {
  status: number;
  body: string;
}

export const isAccepted = ({ status }: Answer): boolean => status >= 200 && status < 300;

export const fitsHeader = (text: string): boolean => /^[!-~]+$/.test(text);

export function headerPrefix({ wanted, accounts }: Context): string {
  if (wanted.headerPrefix) return wanted.headerPrefix;
  const config = accounts.config.read();
  return accountIn(config, accountName(wanted, config))?.header_prefix ?? DEFAULT_HEADER_PREFIX;
}

/**
 * Gives a function that signs a body as the platform would. The headers repeat the body's id and event, if those
 * are valid in a header.
 */
export function signerFor(context: Context) {
  const prefix = headerPrefix(context);
  return (
    body: Buffer,
    envelope: { id?: string; event: string },
    secret: string,
    timestamp = new Date(context.clock.now()).toISOString(),
  ): Outgoing & { id: string } => {
    const id = envelope.id && fitsHeader(envelope.id) ? envelope.id : crypto.randomUUID();
    const event = fitsHeader(envelope.event)
      ? envelope.event
      : escapeForHeader(Buffer.from(envelope.event).toString());
    const signed = deliveryHeaders({ prefix, secret, id, event, timestamp, body });
    return { id, headers: { "User-Agent": USER_AGENT, ...signed }, body };
  };
}

/** Posts a delivery to a receiver, once. No token goes with it. */
export async function post(transport: Transport, url: URL, { headers, body }: Outgoing): Promise<Answer> {
  const login =
    url.username &&
    `Basic ${Buffer.from(unescapeUserInfo(`${url.username}:${url.password}`)).toString("base64")}`;
  const bare = new URL(url.origin + url.pathname + url.search);
  const response = await transport.waiting("short").send({
    method: "POST",
    url: bare,
    headers: login ? { ...headers, authorization: login } : headers,
    body,
  });
  return { status: response.status, body: response.body.toString("utf8", 0, 2000) };
}
