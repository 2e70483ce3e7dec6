import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../support/servers.ts";
import { machine, until, withToken } from "../support/world.ts";

/** Signed in to a server that notes its connections. The keychain answers only when `unlock` resolves. */
async function withSlowKeychain(unlock) {
  const here = machine();
  const seen = { sockets: [], requestsOn: [] };
  const server = createServer(({ socket }, response) => {
    seen.requestsOn.push(seen.sockets.indexOf(socket));
    response.end('{"webhooks": [], "items": [], "meta": {"total_items": 0}}');
  }).on("connection", (socket) => seen.sockets.push(socket));
  await here.ok(`login --with-token --base-url 127.0.0.1:${await listen(server)}`, { stdin: "token" });
  Object.assign(seen, { sockets: [], requestsOn: [] });
  const { get } = here.keychain.vault;
  here.keychain.vault.get = async (key) => {
    await unlock(await until(() => seen.sockets[0]));
    return get(key);
  };
  return { ...here, seen };
}

test("the connection is made while the keychain is read, and the request uses it", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { ok, seen } = await withSlowKeychain(() => {});
  await ok("webhooks list");
  expect([seen.sockets.length, seen.requestsOn]).toEqual([1, [0]]);
});

test("a write does not go over a connection that waited for an unlock dialog", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { ok, seen } = await withSlowKeychain(async () => {
    await new Promise((resolve) => setTimeout(resolve, 50));
    vi.setSystemTime(Date.now() + 10_000);
  });
  await ok("api domains -f domain=a");
  expect(seen.requestsOn).toEqual([1]);
});

test("if the keychain fails, nothing is sent and the connection is closed", async () => {
  const { run, seen } = await withSlowKeychain(() => Promise.reject(new Error("locked")));
  expect((await run("webhooks list")).code).toBe(4);
  await until(() => seen.sockets[0].destroyed);
  expect(seen.requestsOn).toEqual([]);
});

test("a write whose TLS handshake gets no answer was surely not made, and its sockets are closed", async () => {
  const world = await withToken();
  const sockets = [];
  const port = await listen(createTcpServer((socket) => sockets.push(socket.resume())));
  const result = await world.run(
    `api domains -f domain=a --timeout 0.2 --base-url https://127.0.0.1:${port}`,
  );
  expect(result).toMatchObject({ code: 7, stderr: expect.stringContaining("did not answer within 0.2 s") });
  await until(() => sockets.every((socket) => socket.destroyed));
});

test("Node's global Headers is still there after undici has loaded", async () => {
  await (await withToken()).ok("webhooks list");
  expect(new Headers({ a: "b" }).get("a")).toBe("b");
});
