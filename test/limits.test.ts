import { mkdirSync, readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { refused } from "./support/refused.ts";
import { rewrite } from "./support/servers.ts";
import { machine, signedOut, withToken } from "./support/world.ts";

// Each limit, just under and just over.

const MIB = 2 ** 20;

test.each([
  ["commands/webhooks/listen.test.ts", "a body of 1 MiB is taken, and one byte more is 413"],
  ["http/retries.test.ts", "Retry-After is honoured up to 60 s, and reported beyond"],
])("%s tests one more limit: %s", (file, title) => {
  expect(readFileSync(new URL(file, import.meta.url), "utf8")).toContain(`test("${title}"`);
});

test("a token may have 8 KiB", async () => {
  const world = await withToken();
  world.sandbox.tokens.admin.meta.secret = "t".repeat(8192);
  for (const give of [
    (token) => world.run("whoami --token-file -", { stdin: `${token}\r\n` }),
    (token) => world.run("whoami", { env: { PENTESTCTL_TOKEN: token } }),
  ]) {
    expect((await give("t".repeat(8192))).code).toBe(0);
    expect(await give("t".repeat(8193))).toMatchObject({ code: 2, stderr: expect.stringContaining("8 KiB") });
  }
  expect(await world.run("whoami --token-file /dev/zero")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("8 KiB"),
  });
});

test.each([
  ["secret", 8192, "8 KiB"],
  ["body", MIB, "1 MiB"],
])("a webhook's %s may have %i bytes", async (part, size, named) => {
  const here = machine();
  const verify = (length) => {
    const files = { secret: "s", body: "b", [part]: "x".repeat(length) };
    return here.run(
      `webhooks verify --secret-file ${here.file("s", files.secret)} --body-file ${here.file("b", files.body)} --timestamp 2026-03-01 --signature ${"0".repeat(64)}`,
    );
  };
  expect((await verify(size)).code).toBe(3);
  expect(await verify(size + 1)).toMatchObject({ code: 2, stderr: expect.stringContaining(named) });
});

test("a JSON answer may have 64 MiB, and a download more", async () => {
  const world = await withToken();
  const answer = (size) => world.tap.on(/./, { body: Buffer.from('{"webhooks": []}'.padEnd(size)) });
  answer(64 * MIB);
  await world.ok("webhooks list");
  answer(64 * MIB + 1);
  expect(await world.run("webhooks list")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("64 MiB"),
  });
  expect(world.tap.requests).toHaveLength(2);
  await world.ok(`api webhooks --output ${world.file("big")}`);
});

test("a selection may have 100,000 ids", async () => {
  const world = await withToken();
  world.tap.on(/./, { status: 401, json: {} });
  const preview = (length) =>
    world.run("tickets preview - --provider jira", {
      stdin: Array.from({ length }, (_, index) => `id_${index}\n`).join(""),
    });
  expect(await preview(100_001)).toMatchObject({ code: 2, stderr: expect.stringContaining("100,000") });
  expect(world.tap.requests).toEqual([]);
  expect((await preview(100_000)).code).toBe(4);
});

test("so may a selection by filter, which is never cut short", async () => {
  const world = await withToken();
  let total = 100_001;
  world.tap.on(/preview/, { status: 401, json: {} });
  world.tap.on(/vulnerabilities\?/, ({ query }) => {
    const first = (query.get("page") - 1) * 100;
    const items = Array.from({ length: Math.min(100, total - first) }, (_, index) => ({
      id: `id_${first + index}`,
      status: "open",
    }));
    return { json: { items, meta: { total_items: total } } };
  });
  expect(await world.run("tickets preview --all --provider jira")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("100,000"),
  });
  total = 100_000;
  const { code, stdout } = await world.run("tickets preview --all --provider jira");
  expect([code, stdout.split("\n").length - 1]).toEqual([4, 100_000]);
});

test("a device name may have 80 characters", async () => {
  const world = await signedOut();
  expect((await world.login(`--device-name ${"é".repeat(80)}`)).code).toBe(0);
  expect(await world.login(`--device-name ${"é".repeat(81)}`)).toMatchObject(refused("80 characters"));
});

const nested = (levels) => `{"a":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;

/** A file of zeros that takes no room on the disk. */
function sparse(here, name, size) {
  truncateSync(here.file(name, ""), size);
  return here.file(name);
}

test("JSON that is typed may be 200 levels deep", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, { json: {} });
  for (const stdin of [nested(201), nested(100_000), `// it's "deep\n${nested(100_000)}`]) {
    for (const line of ["api things --input -", "knowledge add a --content b --input -"])
      expect(await world.run(line, { stdin })).toMatchObject(refused("200 levels"));
  }
  expect(await world.run(["api", "things", "-F", `a=${nested(201)}`])).toMatchObject(refused("200 levels"));
  expect(world.tap.seen(/^POST/)).toEqual([]);
  await world.ok("api things --input -", { stdin: nested(200) });
  // Brackets in a string are text.
  await world.ok("api things --input -", { stdin: JSON.stringify(["\\", `"${"[".repeat(300)}`]) });
});

test("so may an answer, in every format, and a download", async () => {
  const world = await withToken();
  let body = nested(200);
  world.tap.on(/things|sbom/, () => ({ body }));
  for (const format of ["--json", "--jq (.)", "--format table", "--format csv"])
    expect((await world.ok(`api things ${format}`)).stdout).not.toContain("too deep");
  body = nested(100_000);
  for (const line of ["api things --jq .a", "supply-chain sbom --repo acme/storefront"])
    expect(await world.run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining("200 levels") });
});

test.each([
  ["200 levels", "[".repeat(1e6)],
  ["5,000,000 values", `[${"{},".repeat(2_500_000)}{}]`],
  ["line 3", '{\n"findings": [\n12345678901234567890, "cut'],
])("a damaged baseline is refused with its cause: %s", async (cause, text) => {
  const world = await withToken();
  const line = `vulns check --fail-on high --baseline ${world.file("b.json", text)}`;
  expect(await world.run(line)).toMatchObject(refused(cause));
});

test("a chat's files may have 50 MiB between them", async () => {
  const world = await withToken();
  world.tap.on(/^POST \/chat/, { json: { id: "chat_1" } });
  const start = (size) =>
    world.run(
      `chat start hi --yes --file ${sparse(world, "a", 49 * MIB)} --file ${sparse(world, "b", size)}`,
    );
  expect(await start(MIB + 1)).toMatchObject(refused("50 MiB"));
  expect(world.tap.seen(/^POST/)).toEqual([]);
  expect((await start(MIB)).code).toBe(0);
  expect(world.tap.seen(/^POST/)[0].body.length).toBeGreaterThan(50 * MIB);
});

test.each([
  ["250,000 lines", "1\n".repeat(250_001)],
  ["4 MiB in a line", "x".repeat(4 * MIB + 1)],
  ["5,000,000 cells", `1${",".repeat(1000)}x\n`.repeat(5001)],
  ["250,000 items", "1 ".repeat(250_001)],
  ["250,000 items", `[${"1,".repeat(250_000)}1]`],
  ["200 levels", "[".repeat(201)],
])("an id list may have %s (%#)", async (limit, stdin) => {
  const world = await withToken();
  expect(await world.run("tickets preview - --provider jira", { stdin })).toMatchObject(refused(limit));
});

test("the empty rows at the end of a sheet do not count", async () => {
  const world = await withToken();
  const stdin = `id,note\r\n${world.id(1)},\r\n${",\r\n".repeat(2 ** 20)}`;
  expect((await world.ok("tickets preview - --provider jira --json", { stdin })).json).toHaveLength(1);
});

test("a file in the config folder may have 256 MiB", async () => {
  const here = machine();
  mkdirSync(here.config);
  sparse(here, "config/config.json", 256 * MIB + 1);
  expect(await here.run("accounts list")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("256 MiB"),
  });
});

test.each(["html", "md"])("a report in %s has a large finding in full", async (ending) => {
  const world = await withToken();
  const evidence = `${"GET /a HTTP/1.1\n".repeat(20_000)}the last line`;
  world.tap.on(
    /vulnerabilities\/\w+$/,
    rewrite((finding) => ({ ...finding, evidence })),
  );
  await world.ok(`vulns report --output ${world.file(`r.${ending}`)}`);
  expect(readFileSync(world.file(`r.${ending}`), "utf8").includes(evidence)).toBe(true);
});
