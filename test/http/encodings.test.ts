import { readFileSync } from "node:fs";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { withToken } from "../support/world.ts";

const compressed =
  (encoding, compress) =>
  async ({ pass }) => {
    const { status, body } = await pass();
    return {
      status,
      headers: { "content-type": "application/json", "content-encoding": encoding },
      body: body && compress(body),
    };
  };

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
  ["deflate", deflateSync],
  ["Deflate", deflateRawSync],
  ["gzip, br", (body) => brotliCompressSync(gzipSync(body))],
])("in %s, a secret, an error, a download and no body at all are read", async (encoding, compress) => {
  const world = await withToken({ findings: 3000 });
  world.tap.on(/./, compressed(encoding, compress));
  const { stdout } = await world.ok("webhooks create --url https://a.example --events '*'");
  expect(stdout).toBe(world.acme.webhooks[0].meta.secret);
  expect((await world.run("webhooks get wh_typo")).stderr).toContain("Webhook not found");
  await world.ok(`scans sarif scan_c104e751 --output ${world.file("out")}`);
  expect(JSON.parse(readFileSync(world.file("out"), "utf8")).runs[0].results).toHaveLength(1800);
  await world.ok("webhooks delete wh_af9e3081 --yes");
});

test("the sandbox's own gzip is read", async () => {
  const world = await withToken({ quirks: ["gzip"] });
  expect((await world.ok(`vulns list --base-url ${world.sandbox.url}`)).rows).toHaveLength(10);
});

test("the size limit is on the decoded bytes", async () => {
  const world = await withToken();
  world.tap.on(/./, {
    headers: { "content-encoding": "gzip" },
    body: gzipSync(Buffer.alloc(65 * 2 ** 20, " ")),
  });
  expect((await world.run("vulns list --json")).error.code).toBe("response_too_large");
});

test("a compressed body that is cut short is never taken for whole", async () => {
  const world = await withToken();
  world.tap.on(
    /./,
    compressed("gzip", (body) => gzipSync(body).subarray(0, -6)),
  );
  const path = world.file("out", "good");
  expect(await world.run(`api vulnerabilities --output ${path}`)).toMatchObject({
    code: 7,
    stderr: expect.stringContaining("cut short"),
  });
  expect(readFileSync(path, "utf8")).toBe("good");
});

test("a body that is plain in spite of its header is read", async () => {
  const world = await withToken();
  world.tap.on(
    /./,
    compressed("gzip", (body) => body),
  );
  expect((await world.ok("tokens create --name x")).stdout).toBe(
    world.sandbox.platform.tokens.at(-1).meta.secret,
  );
});

test.each([
  ["without its checksum", compressed("gzip", (body) => gzipSync(body).subarray(0, -4))],
  [
    "shorter than its Content-Length",
    async ({ pass, response }) => {
      const { body } = await pass();
      response.writeHead(201, { "content-length": body.length + 9 }).write(body, () => response.socket.end());
      return "handled";
    },
  ],
])("what arrived of an answer %s is saved, with its secret", async (_, rule) => {
  const world = await withToken();
  world.tap.on(/^POST/, rule);
  const { code, stderr } = await world.run("tokens create --name x");
  const saved = readFileSync(stderr.match(/saved in (\S+\.secret)/)[1], "utf8");
  expect([code, saved]).toEqual([
    8,
    expect.stringContaining(world.sandbox.platform.tokens.at(-1).meta.secret),
  ]);
});

test("a read asks for gzip, and a write, whose answer may hold a secret, does not", async () => {
  const world = await withToken();
  await world.ok("vulns list");
  await world.ok("tokens create --name x");
  const asked = (pattern) => world.tap.seen(pattern).map(({ headers }) => headers["accept-encoding"]);
  expect([asked(/^GET \/vuln/), asked(/^POST/)]).toEqual([["gzip"], [undefined]]);
});

test("`api` asks for no gzip where it shows the headers, or wants a range", async () => {
  const world = await withToken();
  for (const flags of ["--include", "-H 'Range: bytes=0-9'"]) await world.ok(`api webhooks ${flags}`);
  expect(world.tap.requests.map(({ headers }) => headers["accept-encoding"])).toEqual([undefined, undefined]);
});

test.each([
  ["a length", (body) => `content-length: ${body.length}\r\n\r\n${body}`],
  [
    "chunks",
    (body) => `transfer-encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`,
  ],
  ["no length", (body) => `connection: close\r\n\r\n${body}`],
])("gzip with %s is whole, although the server hangs up at once", async (_, framed) => {
  const world = await withToken();
  const body = gzipSync('{"a": 1}').toString("latin1");
  world.tap.on(/./, ({ response }) => {
    response.socket.end(`HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n${framed(body)}`, "latin1");
    return "handled";
  });
  expect([(await world.ok("api webhooks")).json, world.tap.requests.length]).toEqual([{ a: 1 }, 1]);
});
