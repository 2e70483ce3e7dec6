import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { actThenDrop, recorder } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

test("every spelling of a path is the same request, and the answer is printed as it came", async () => {
  const world = await withToken();
  const body = '{ "n" : 12345678901234567890 }';
  world.tap.on(/./, { body });
  for (const path of [
    "domains",
    "/domains",
    "/v1/domains",
    "api/v1/domains",
    "/api/v1/domains",
    `${world.url}/api/v1/domains`,
  ]) {
    expect((await world.ok(`api ${path}`)).stdout).toBe(body);
  }
  expect(new Set(world.tap.requests.map(({ line }) => line))).toEqual(new Set(["GET /domains"]));
});

test("another origin, or a path that climbs out, is refused and the token does not leave", async () => {
  const [world, elsewhere] = await Promise.all([withToken(), recorder()]);
  const { host } = new URL(elsewhere.url);
  for (const [path, cause] of [
    [`${elsewhere.url}/x`, "is not under"],
    [`//${host}/x`, "is not under"],
    [`${world.url}@${host}/x`, "is not under"],
    ["../../x", "not a plain API path"],
    ["a/%2e%2e/b", "not a plain API path"],
  ]) {
    expect(await world.run(["api", path])).toMatchObject(refused(cause));
  }
  expect([elsewhere.got, world.tap.requests]).toEqual([[], []]);
});

test("fields make a POST, or with GET a query", async () => {
  const world = await withToken();
  const { json, stderr } = await world.ok(
    `api domains -f domain=a=b.example -f asset_type=api -f business_unit=payments -F 'tags=["x"]' -F n=12345678901234567890`,
  );
  expect(json).toMatchObject({ domain: "a=b.example", business_unit: "payments", tags: ["x"] });
  expect(world.tap.requests[0].body.toString()).toContain(":12345678901234567890}");
  expect(stderr).toContain("PENTESTCTL_TOKEN");
  expect(
    (await world.ok("api domains?limit=5 -X get -f business_unit=payments --jq .items[].domain")).stdout,
  ).toBe("a=b.example\n");
  expect(await world.run("api domains -F domain=text")).toMatchObject(refused("-F domain is not JSON"));
});

test("--input takes JSON as editors save it, and names what is not JSON", async () => {
  const world = await withToken();
  await world.ok("api domains --input -", {
    stdin: Buffer.from('\uFEFF{"domain": "é.example", "asset_type": "api"}\r\n', "utf16le"),
  });
  expect(world.acme.domains.at(-1).domain).toBe("é.example");
  expect(
    (await world.run("api domains --input -", { stdin: Buffer.from('{"domain": "é"}', "latin1") })).stderr,
  ).toContain("not UTF-8");
  expect(await world.run("api domains --input -", { stdin: '{\n"a": 1,\n,}' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("line 3"),
  });
});

test("--paginate gives one list, in any format", async () => {
  const world = await withToken({ findings: 250 });
  expect((await world.ok("api vulnerabilities --paginate")).json).toHaveLength(250);
  expect((await world.ok("api vulnerabilities?severity=low --paginate --format ndjson")).rows).toHaveLength(
    27,
  );
  expect((await world.ok("api domains --paginate --format csv")).stdout).toMatch(/^id,.*\ndom_.*\ndom_.*\n$/);
});

test("a download is streamed byte for byte", async () => {
  const world = await withToken();
  const body = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
  world.tap.on(/report/, { body, headers: { "content-type": "application/pdf" } });
  await world.ok(`api report --output ${world.file("report.pdf")}`);
  expect(readFileSync(world.file("report.pdf")).equals(body)).toBe(true);
  expect((await world.ok("api report", { terminal: 80 })).stdout).not.toContain("\x1b");
});

test.each([
  ["with a length", "Content-Length: 3000000\r\n"],
  ["that ends with its connection", ""],
])("a download %s arrives whole from a server that closes at once", async (_, length) => {
  const world = await withToken();
  const answer = `HTTP/1.1 200 OK\r\nConnection: close\r\n${length}\r\n${"x".repeat(3e6)}`;
  world.tap.on(/report/, ({ response }) => response.socket.end(answer) && "handled");
  await world.ok(`api report --output ${world.file("report")}`);
  expect(readFileSync(world.file("report"))).toHaveLength(3e6);
});

test("failures are those of every other command, and a lost write is sent once", async () => {
  const world = await withToken();
  expect((await world.run("api nothing")).code).toBe(6);
  world.tap.on(/page/, { body: "<html>Portal</html>", headers: { "content-type": "text/html" } });
  expect(await world.run("api page")).toMatchObject({ code: 1, stdout: "" });
  world.tap.on(/^POST/, actThenDrop);
  expect([
    (await world.run("api domains -f domain=b.example -f asset_type=api")).code,
    world.tap.seen(/^POST/).length,
  ]).toEqual([8, 1]);
});

test("nothing that is typed is dropped from a query or a body", async () => {
  const world = await withToken();
  const { json } = await world.ok(
    "api vulnerabilities?severity=low -X GET -f severity=critical -f severity=high",
  );
  expect(new Set(json.items.map(({ severity }) => severity))).toEqual(new Set(["low", "critical", "high"]));

  await world.ok('api webhooks -f url=https://a.example -f events[]=scan.failed -F events[]="scan.created"');
  expect(world.acme.webhooks[0].events).toEqual(["scan.failed", "scan.created"]);

  for (const [line, cause] of [
    ["api domains -f domain=a -F domain=1", "domain has several values"],
    ["api domains --paginate -f page=2", "takes no page"],
    ["api domains?search=a#b", "%23"],
  ]) {
    expect(await world.run(line)).toMatchObject(refused(cause));
  }
  expect((await world.ok("api vulnerabilities?limit=4 --paginate")).json).toHaveLength(10);
  expect(world.tap.requests.at(-1).line).toBe("GET /vulnerabilities?page=3&limit=4");
});

test("--paginate keeps rows whose id is null or differs only in its last digit, and still ends", async () => {
  const world = await withToken();
  const items = '[{"id":null},{"id":null},{"id":9007199254740993},{"id":9007199254740992}]';
  world.tap.on(/things/, { body: `{"items":${items},"meta":{"total_items":4}}` });
  expect(await world.ok("api things --paginate --jq length")).toMatchObject({ stdout: "4\n", stderr: "" });
  world.tap.on(/things/, { json: { items: [{ id: null }], meta: { total_items: 1, has_next: true } } });
  expect(await world.run("api things --paginate")).toMatchObject({ code: 7, stdout: "" });
});

test.each([
  "api vulnerabilities/x --jq .n",
  "api vulnerabilities/x --format csv",
  "api vulnerabilities/x --format ndjson",
  "vulns get x --json",
  "vulns get x",
])("a long number passes through `%s` unchanged", async (line) => {
  const world = await withToken();
  world.tap.on(/./, { body: '{"id": "x", "n": 9007199254740993}' });
  expect((await world.ok(line)).stdout).toContain("9007199254740993");
});

test("a path that Git Bash has rewritten is named as that", async () => {
  const world = await withToken();
  const { code, stderr } = await world.run("api 'C:/Program Files/Git/domains'");
  expect([code, stderr, world.tap.requests]).toEqual([
    2,
    expect.stringMatching(/Git Bash[\s\S]*first slash/),
    [],
  ]);
});

test.each([
  ["a full disk", "", { stdoutFails: "ENOSPC" }],
  ["a closed pipe", "", { stdoutFails: "EPIPE" }],
  ["a --jq that fails", "--jq .token_record.id.x", {}],
])("after %s, an answer with a secret is in a recovery file", async (_, flags, options) => {
  const world = await withToken();
  const { code, stderr } = await world.run(`api tokens -f type=service -f name=ci ${flags}`, options);
  const saved = JSON.parse(readFileSync(stderr.match(/saved in (\S+\.secret)/)[1], "utf8"));
  expect(stderr).toContain("the change was made");
  expect([code, saved.token]).toEqual([1, world.sandbox.platform.tokens.at(-1).meta.secret]);
});
