import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { rewrite } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

// What the user hands over arrives as it was meant, and what came of it is never lost.

const sent = (world) => world.tap.seen(/^POST/).at(-1);

test("Markdown that starts and ends with a code block is sent as it is", async () => {
  const world = await withToken();
  for (const content of ["```sh\nls\n```\n\nThen:\n\n```sh\npwd\n```\n", "```\r\none\r\n```"]) {
    await world.ok(`knowledge add Notes${content.length} --content-file ${world.file("a.md", content)}`);
    expect(sent(world).json().content).toBe(content);
  }
});

test("--input may have comments and final commas, and keeps its strings and numbers", async () => {
  const world = await withToken();
  world.tap.on(/things/, { json: {} });
  const stdin =
    '// why\r\n{"a": [1, [], /* b */ 12345678901234567891, // c\n], "url": "http://a/*,}\u00A0*/",\n}';
  await world.ok("api things --input -", { stdin });
  expect(String(sent(world).body).replace(/[ \r\n]/g, "")).toBe(
    '{"a":[1,[],12345678901234567891],"url":"http://a/*,}\u00A0*/"}',
  );
  await world.ok("knowledge add a --content b --input -", { stdin: '{"metadata": {"a": 1,}, /* b */}' });
  expect(sent(world).json().metadata).toEqual({ a: 1 });
});

test.each([
  ['{\n"a": 1\n"b": 2}', "line 3: not JSON; a comma is missing"],
  ['{\n# why\n"a": 1}', "line 2: not JSON"],
  ['{\r\n"a": True}', "line 2: not JSON"],
  ['{"a": [\n,]}', "line 2: not JSON"],
  ['{"a": 1,\n\n', "line 1: not JSON"],
  ["// nothing", "line 1: not JSON"],
])("--input %j is refused with its line", async (stdin, said) => {
  const world = await withToken();
  expect(await world.run("api things --input -", { stdin })).toMatchObject(refused(said));
});

test.each([
  "1.0\n3.0\n",
  ",finding #,cvss\n0,1.0,7.0\n1,3.0,9.8\n",
  "Finding #;CVSS\r\n1,00;7,0\r\n3,00;9,8\r\n",
  "1.0 3.0",
  '[1.0, "3.0"]',
])("finding numbers saved as %j are read", async (stdin) => {
  const world = await withToken();
  const preview = async (list) =>
    (await world.ok("tickets preview - --provider jira", { stdin: list })).stdout;
  expect(await preview(stdin)).toBe(await preview("1\n3\n"));
});

test.each(["3.5\n", "1.000\n"])("%j is no finding's number", async (stdin) => {
  const world = await withToken();
  expect(await world.run("tickets preview - --provider jira", { stdin })).toMatchObject(refused("not an id"));
});

test("a blank around a password counts only between quotes", async () => {
  const world = await withToken();
  const share = (stdin) => world.run("vulns share 1 --secret-file - --yes", { stdin });
  expect(await share("hunter2 hunter2 \r\n")).toMatchObject(refused("ends with a blank"));
  expect(sent(world)).toBeUndefined();
  for (const [typed, password] of [
    ['"hunter2 hunter2 "\n', "hunter2 hunter2 "],
    ['"hunter2 hunter2"\n', '"hunter2 hunter2"'],
  ]) {
    expect((await share(typed)).code).toBe(0);
    expect(sent(world).json()).toEqual({ password });
  }
});

test.each([
  ["notes.txt", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n", "holds a private key"],
  [".env", "A=b\n", "named like a file of secrets"],
])("a chat is not sent %s, which looks like a key", async (name, content, said) => {
  const world = await withToken();
  expect(await world.run(`chat start hi --yes --file ${world.file(name, content)}`)).toMatchObject(
    refused(said),
  );
  expect(sent(world)).toBeUndefined();
});

const START = "scans start --domain shop.acme.example";

test("--jq reads an answer whose title is cut inside an emoji", async () => {
  const world = await withToken();
  const title = `\\ud83d 😀 ${"😀".slice(0, 1)}`;
  world.tap.on(
    /^POST \/scans$/,
    rewrite((scan) => ({ ...scan, title })),
  );
  const { stdout } = await world.ok(`${START} --jq '.scan_id // .id, .title'`);
  expect(stdout).toMatch(/^scan_\w+\n\\ud83d 😀 \uFFFD\n$/);
});

test.each([
  [START, /"scan_\w+"/],
  ["vulns update 1 2 --status in_progress --yes", /in_progress/],
  ["vulns update 1 2 --status in_progress --yes --format ndjson", /^(\{.*\}\n){2}$/],
  ["api domains -f domain=pay.acme.example -f asset_type=api", /"dom_\w+"/],
])("`%s` prints its result unfiltered if --jq fails after the write", async (line, result) => {
  const world = await withToken();
  const { code, stdout, error } = await world.run(`${line} --jq error(1)`);
  expect([code, error.code, stdout]).toEqual([1, "jq_failed", expect.stringMatching(result)]);
});

test("a failed --jq prints nothing after a read, and never a new secret", async () => {
  const world = await withToken();
  for (const line of ["vulns list", "webhooks create --url https://hooks.example.com/a --events '*'"])
    expect(await world.run(`${line} --jq error(1)`)).toMatchObject({ code: 1, stdout: "" });
});

test("a long number in --input keeps its digits", async () => {
  const world = await withToken();
  await world.ok("knowledge add a --content b --input -", {
    stdin: '{"metadata": {"n": 12345678901234567891}}',
  });
  expect(String(sent(world).body)).toContain('{"n":12345678901234567891}');
});

test.each([
  ["vulns list --token-file -", "MARKER"],
  ["vulns share 1 --secret-file - --yes", "MARKER"],
  ["vulns update - --status fixed", "1\n"],
  ["knowledge add a --content-file -", "MARKER"],
  ["api things --input -", '{"a": "MARKER"}'],
])("`%s` refuses UTF-16 that has no byte-order mark", async (line, text) => {
  const world = await withToken();
  for (const stdin of [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    const result = await world.run(line, { stdin });
    expect(result).toMatchObject(refused("is not UTF-8 text (line 1 has a NUL byte)"));
    expect(result.stderr).not.toContain("MARKER");
  }
  expect(world.tap.seen(/^(?!GET)/)).toEqual([]);
});

test("a password loses each byte-order mark before it", async () => {
  const world = await withToken();
  await world.ok("vulns share 1 --secret-file - --yes", { stdin: "\uFEFF\uFEFFhunter2 hunter2\r\n" });
  expect(sent(world).json()).toEqual({ password: "hunter2 hunter2" });
});
