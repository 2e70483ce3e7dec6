import { escape as escapeForHeader, unescape as unescapeUserInfo } from "node:querystring";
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

/** Signs a body as the platform would. The headers repeat its id and event, if those are valid in a header. */
export function signDelivery(
  body: Buffer,
  { id, event }: { id?: string; event: string },
  signing: { prefix: string; secret: string; timestamp: string },
): Outgoing & { id: string } {
  const names = {
    id: id && fitsHeader(id) ? id : crypto.randomUUID(),
    event: fitsHeader(event) ? event : escapeForHeader(Buffer.from(event).toString()),
  };
  const headers = { "User-Agent": USER_AGENT, ...deliveryHeaders({ ...signing, ...names, body }) };
  return { id: names.id, headers, body };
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
