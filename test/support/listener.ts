import { createHmac } from "node:crypto";
import { send } from "./servers.ts";
import { until } from "./world.ts";

export const SECRET = "whsec_test";

export const jsonLines = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** A delivery signed here, by the specification, without the tool's own signer. */
export function delivery(
  now,
  { id = crypto.randomUUID(), event = "scan.completed", secret = SECRET, body, headers } = {},
) {
  const timestamp = new Date(now).toISOString();
  const bytes = body ?? JSON.stringify({ id, event, created_at: timestamp, data: {} });
  const signature = createHmac("sha256", secret).update(`${timestamp}.`).update(bytes).digest("hex");
  return {
    body: bytes,
    headers: {
      "X-SERVICE-TIMESTAMP": timestamp,
      "x-service-signature": signature,
      "X-Service-Delivery": id,
      ...headers,
    },
  };
}

/** Starts `webhooks listen` in this process, on a free port. */
export async function listener(here, flags = "--json", options = {}) {
  const process = here.start(`webhooks listen --port 0 ${flags}`, {
    env: { PENTESTCTL_WEBHOOK_SECRET: SECRET },
    ...options,
  });
  const [url] = await until(() => (process.stdout + process.stderr).match(/http:\/\/127\.0\.0\.1:\d+/));
  return Object.assign(process, {
    url,
    post: async (fields) => (await send(url, delivery(here.clock.now(), fields))).status,
    lines: (type) => jsonLines(process.stdout).filter((line) => line.type === type),
  });
}
