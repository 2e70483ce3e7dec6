import { onTestFinished } from "vitest";
import { startSandbox } from "../../src/sandbox/server.ts";
import { VirtualClock } from "../support/clock.ts";
import { send } from "../support/servers.ts";

export const column = (rows, name) => rows.map((row) => row[name]);

/** A sandbox to call over plain HTTP, without the client. Calls use the key with every scope unless told. */
export async function served(options = {}) {
  const clock = new VirtualClock();
  const sandbox = await startSandbox({ ...options, clock });
  onTestFinished(() => sandbox.close());
  const [acme] = sandbox.platform.workspaces;
  const tokens = Object.fromEntries(
    Object.entries(sandbox.tokens).map(([name, { meta }]) => [name, meta.secret]),
  );

  const call = async (line, { body, token = tokens.admin, headers } = {}) => {
    const [method, path] = line.split(" ");
    const answer = await send(`${sandbox.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: JSON.stringify(body),
    });
    return { status: answer.status, json: answer.body ? JSON.parse(answer.body) : undefined };
  };
  const get = async (path, token) => (await call(`GET ${path}`, { token })).json;
  const id = (number) => [...acme.findings.keys()][number - 1];
  const start = (key, body = { domain_ids: [acme.domains[0].id] }) =>
    call("POST /scans", { body, headers: key === undefined ? {} : { "idempotency-key": key } });

  return {
    sandbox,
    clock,
    acme,
    tokens,
    call,
    get,
    id,
    start,
    status: async (line, body, token) => (await call(line, { body, token })).status,
    /** For a request or an answer that is not JSON. */
    raw: (path, { headers, ...init } = {}) =>
      fetch(`${sandbox.url}/api/v1${path}`, {
        ...init,
        headers: { authorization: `Bearer ${tokens.admin}`, ...headers },
      }),
    update: (number, body) => call(`PATCH /vulnerabilities/${id(number)}`, { body }),
    /** The display numbers that a query for findings gives. */
    numbers: async (query, token) =>
      (await get(`/vulnerabilities?${query}`, token)).items.map(({ display_number }) => display_number),
    /** Runs a scan of acme/storefront to its end, and returns its id. */
    async scanned(focus) {
      const body = { repository_ids: [acme.repositories[1].id], engagement_type: "code_review", focus };
      const { json } = await start(undefined, body);
      clock.advance(60_000);
      return json.scan_id;
    },
  };
}
