import { escape as escapeForHeader, unescape as unescapeUserInfo } from "node:querystring";
import { deliveryHeaders, type Signing } from "../../../domain/webhooks/signer.ts";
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

export function signed(signing: Signing & { body: Buffer }): Outgoing {
  return { headers: { "User-Agent": USER_AGENT, ...deliveryHeaders(signing) }, body: signing.body };
}

export const fitsHeader = (text: string): boolean => /^[!-~]+$/.test(text);

/** Signs a body as the platform would at this moment. The headers repeat its id and event, where they can hold them. */
export function signedNow(
  body: Buffer,
  { id, event }: { id?: string; event: string },
  { prefix, secret, now }: { prefix: string; secret: string; now: number },
): Outgoing & { id: string } {
  const names = {
    id: id && fitsHeader(id) ? id : crypto.randomUUID(),
    event: fitsHeader(event) ? event : escapeForHeader(Buffer.from(event).toString()),
  };
  return {
    id: names.id,
    ...signed({ prefix, secret, ...names, timestamp: new Date(now).toISOString(), body }),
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

/** What arrived, for passing on: all but the headers that belong to one connection. */
export function forwardable(headers: Headers): Headers {
  const ownedByHop =
    /^(host|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect|proxy-.*)$/;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !ownedByHop.test(name)));
}
