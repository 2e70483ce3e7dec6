import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import http2 from "node:http2";
import { syncBuiltinESMExports } from "node:module";
import net, { connect, createServer as createTcpServer } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { installed, testWith } from "../support/processes.ts";
import { closedPort, listen } from "../support/servers.ts";

const HOST = "platform.invalid";

function splice(socket, port) {
  const upstream = connect(port, "127.0.0.1");
  for (const end of [socket, upstream]) end.on("error", () => {});
  socket.pipe(upstream).pipe(socket);
}

/** The sandbox behind TLS with a certificate of its own making, and a proxy that leads only there. */
async function behindTls() {
  const world = await installed();
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -keyout key.pem -out ca.pem -subj /CN=${HOST} -addext subjectAltName=DNS:${HOST},IP:127.0.0.1`;
  execFileSync("openssl", request.split(" "), { cwd: world.folder, stdio: "ignore" });
  const pems = { key: readFileSync(world.file("key.pem")), cert: readFileSync(world.file("ca.pem")) };
  world.tlsPort = await listen(createTlsServer(pems, (socket) => splice(socket, new URL(world.url).port)));

  world.tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    const login = atob(headers["proxy-authorization"]?.slice(6) ?? "");
    world.tunnels.push(`${login} ${url}`);
    if (login !== "me:p@ssMARKER") return socket.end("HTTP/1.1 407 Who are you\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, world.tlsPort);
  });
  world.proxy = `http://me:p%40ssMARKER@127.0.0.1:${await listen(proxy)}`;
  return world;
}

testWith(["openssl"], "a private CA is named as that, and its fix works", async () => {
  const world = await behindTls();
  const line = `pentestctl vulns list --base-url https://127.0.0.1:${world.tlsPort}`;
  expect(await world.sh(line)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not trusted[\s\S]*NODE_EXTRA_CA_CERTS/),
  });
  expect((await world.sh(line, { NODE_EXTRA_CA_CERTS: world.file("ca.pem") })).code).toBe(0);
});

testWith(["openssl"], "HTTPS_PROXY gets a CONNECT, and its password is never printed", async () => {
  const world = await behindTls();
  const env = {
    HTTPS_PROXY: world.proxy,
    NODE_EXTRA_CA_CERTS: world.file("ca.pem"),
    PENTESTCTL_BASE_URL: HOST,
  };
  const through = await world.sh("pentestctl vulns list --debug", env);
  expect([through.code, world.tunnels]).toEqual([0, [`me:p@ssMARKER ${HOST}:443`]]);

  const refused = await world.sh("pentestctl vulns list --debug", {
    ...env,
    HTTPS_PROXY: world.proxy.replace("me:", "you:"),
  });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("user name and password (407)") });
  const malformed = await world.sh("pentestctl vulns list", {
    ...env,
    HTTPS_PROXY: "http://me:MARKER/x@127.0.0.1:1",
  });
  expect(malformed).toMatchObject({ code: 2, stderr: expect.stringContaining("HTTPS_PROXY is not") });
  expect(through.stderr + refused.stderr + malformed.stderr).not.toContain("MARKER");
});

testWith(
  ["openssl"],
  "loopback and NO_PROXY hosts go direct, and an unknown host is named as that",
  async () => {
    const world = await behindTls();
    const env = { HTTP_PROXY: world.proxy, HTTPS_PROXY: world.proxy, NO_PROXY: "other.example, .invalid" };
    await world.ok("vulns list", { env });
    expect(await world.run(`vulns list --base-url ${HOST}`, { env })).toMatchObject({
      code: 7,
      stderr: expect.stringContaining("cannot find the host"),
    });
    expect(world.tunnels).toEqual([]);
  },
);

test("https to a server that speaks plain HTTP says so", async () => {
  const world = await installed();
  expect((await world.run(`vulns list --base-url ${world.url.replace("http", "https")}`)).stderr).toContain(
    "does not speak TLS",
  );
});

testWith(
  ["openssl"],
  "a server that speaks only HTTP/2 is named as that, and nothing was changed",
  async () => {
    const world = await behindTls();
    const pems = { key: readFileSync(world.file("key.pem")), cert: readFileSync(world.file("ca.pem")) };
    const urls = [
      `http://127.0.0.1:${await listen(http2.createServer())}`,
      `https://127.0.0.1:${await listen(http2.createSecureServer(pems))}`,
    ];
    for (const url of urls) {
      for (const command of ["vulns list", "api domains -f domain=a"]) {
        expect(
          await world.sh(`pentestctl ${command} --base-url ${url}`, {
            NODE_EXTRA_CA_CERTS: world.file("ca.pem"),
          }),
        ).toMatchObject({
          code: 1,
          stderr: expect.stringContaining("only HTTP/2"),
        });
      }
    }
  },
);

test("a proxy that answers a wrong password with 401 is named as that", async () => {
  const world = await installed();
  const proxy = createServer().on("connect", (_, socket) => socket.end("HTTP/1.0 401 Unauthorized\r\n\r\n"));
  const env = { HTTPS_PROXY: `"http://me:wrong@127.0.0.1:${await listen(proxy)}"` };
  expect(await world.run(`vulns list --base-url ${HOST}`, { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("user name and password (401)"),
  });
});

testWith(["openssl"], "a SOCKS proxy works, and one that does not is named as that", async () => {
  const world = await behindTls();
  const socks = createTcpServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    await once(socket, "data");
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    splice(socket, world.tlsPort);
  });
  const through = (HTTPS_PROXY) =>
    world.sh(`pentestctl vulns list --timeout 2 --base-url ${HOST}`, {
      HTTPS_PROXY,
      NODE_EXTRA_CA_CERTS: world.file("ca.pem"),
    });
  const port = await listen(socks);
  for (const scheme of ["socks5", "socks5h"])
    expect((await through(`${scheme}://127.0.0.1:${port}`)).code).toBe(0);
  for (const dead of [await closedPort(), new URL(world.proxy).port]) {
    expect(await through(`socks5://127.0.0.1:${dead}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("the SOCKS proxy"),
    });
  }
  expect(await through(`socks4://127.0.0.1:${port}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("socks4://"),
  });
});

test("each address of a host gets seconds to connect, directly and to a proxy", async () => {
  const world = await installed();
  const spy = vi.spyOn(net, "connect");
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  const port = await closedPort();
  await world.run(`vulns list --base-url http://localhost:${port}`);
  await world.run(`vulns list --base-url ${HOST}`, { env: { HTTPS_PROXY: `localhost:${port}` } });
  const limits = spy.mock.calls.map(
    ([options]) => options.autoSelectFamily && options.autoSelectFamilyAttemptTimeout,
  );
  expect([limits.length, Math.min(...limits) >= 2000]).toEqual([8, true]);
});
