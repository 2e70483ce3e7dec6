import { once } from "node:events";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";

/** Starts a server on loopback for the length of the test, and returns its port. */
export async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** An HTTP server whose handler gets the whole body. */
export async function serve(handle) {
  const server = createServer(async (incoming, response) => {
    const body = await incoming.toArray().then(Buffer.concat, () => undefined);
    if (body) await handle(incoming, body, response);
  });
  return `http://127.0.0.1:${await listen(server)}`;
}

export async function closedPort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

export function send(url, { method = "POST", headers = {}, body = "" } = {}) {
  return new Promise((resolve, reject) => {
    request(url, { method, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray().catch(() => [])).toString();
      resolve({ status: response.statusCode, headers: response.headers, body: text });
    })
      .on("error", reject)
      .end(body);
  });
}

/** A webhook receiver that records what it gets, and answers with `status`. */
export async function recorder() {
  const receiver = { status: 200, got: [] };
  receiver.url = await serve(({ headers }, body, response) => {
    receiver.got.push({ headers, body, envelope: JSON.parse(body.toString()) });
    response.writeHead(receiver.status).end("noted");
  });
  return receiver;
}

/**
 * Stands between the tool and a server: records each request, and lets a test answer in the server's place.
 * A rule gets the request and `pass()`, and returns an answer, "drop", or nothing to let the request through.
 */
export async function wiretap(target) {
  const tap = { requests: [], rules: [] };
  tap.on = (pattern, rule, times = Infinity) => tap.rules.unshift({ pattern, rule, times });
  tap.seen = (pattern) => tap.requests.filter(({ line }) => pattern.test(line));
  tap.url = await serve(async ({ method, url, headers }, body, response) => {
    const line = `${method} ${url.replace("/api/v1", "")}`;
    const seen = { line, headers, body, query: new URL(url, target).searchParams, response };
    seen.json = () => JSON.parse(body.toString());
    seen.pass = () => send(target + url, { method, headers: { ...headers, connection: "close" }, body });
    tap.requests.push(seen);

    const match = tap.rules.find(({ pattern, times }) => times > 0 && pattern.test(line));
    if (match) match.times--;
    const ruled = typeof match?.rule === "function" ? await match.rule(seen) : match?.rule;
    const answer = ruled ?? (await seen.pass().catch(() => "drop"));
    if (answer === "drop") return response.destroy();
    if (answer === "handled") return;
    const {
      connection: _,
      "content-length": __,
      ...kept
    } = answer.headers ?? { "content-type": "application/json" };
    response
      .writeHead(answer.status ?? 200, kept)
      .end(answer.json === undefined ? answer.body : JSON.stringify(answer.json));
  });
  return tap;
}

/** The server acts, and the answer never arrives. */
export const actThenDrop = async ({ pass }) => (await pass()) && "drop";

/** A list that fits one page. */
export const onePage = (items) => ({ json: { items, meta: { total_items: items.length } } });

export const BAD_GATEWAY = { status: 502, json: { detail: "Bad gateway" } };

/** Changes the server's JSON on its way. */
export const rewrite = (change) => async (request) => {
  const { status, body } = await request.pass();
  const json = JSON.parse(body);
  return { status, json: change(json, request) ?? json };
};
