import { readFileSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { EVENT_NAMES } from "../../../src/domain/webhooks/events.ts";
import { refused } from "../../support/refused.ts";
import { subscribe, withToken } from "../../support/world.ts";

const YAML = `# Ours
version: 1
webhooks:
  - url: https://a.example/x
    events: [scan.failed, scan.completed]
    business_unit: retail
  - url: https://b.example/y
    events: ["*"]
    active: false
`;
const PLAN = [
  ["create", "https://a.example/x", "", "scan.completed scan.failed; for the unit retail", "", ""],
  ["create", "https://b.example/y", "", "*; disabled", "", ""],
];
const JSON_TEXT = JSON.stringify(parse(YAML), null, "\t");

async function plan(content, flags = "") {
  const world = await withToken();
  return { world, ...(await world.run(`webhooks apply ${world.file("hooks", content)} --dry-run ${flags}`)) };
}

test.each(
  Object.entries({
    plain: YAML,
    "CRLF and a byte-order mark": `\uFEFF${YAML.replaceAll("\n", "\r\n")}`,
    "CR alone": YAML.replaceAll("\n", "\r"),
    "UTF-16": Buffer.from(`\uFEFF${YAML}`, "utf16le"),
    "non-breaking spaces": YAML.replaceAll(" ", "\u00A0"),
    "curly quotes": YAML.replace('"*"', "“*”").replace("retail", "‘retail’"),
    "a Latin-1 comment": Buffer.from(`# für uns\n${YAML.replace("retail", "retail # Büro")}`, "latin1"),
    "document marks": `---\n${YAML}...\n`,
    "no version": YAML.replace("version: 1\n", ""),
    "`no`, and events as on the command line": YAML.replace("false", "No").replace(/\[(scan.*)\]/, "$1"),
    JSON: JSON_TEXT,
    "JSON with comments and a final comma": `// Ours\n${JSON_TEXT.replace("false", "false, /* for now */")}`,
    "a merge of a list that has an anchor": `webhooks:
  - {<<: &l [{business_unit: retail}], url: "https://a.example/x", events: [scan.failed, scan.completed]}
  - {<<: *l, url: "https://b.example/y", events: "*", active: off, business_unit: null}`,
    "anchors and a merge": `webhooks:
  - &a {url: "https://a.example/x", events: [scan.failed, scan.completed], business_unit: retail}
  - {<<: *a, url: "https://b.example/y", events: "*", active: off, business_unit: null}`,
  }),
)("the file reads the same with %s", async (_, content) => {
  const { code, stdout, stderr } = await plan(content);
  const rows = stdout
    .replaceAll("'*", "*")
    .split("\n")
    .filter(Boolean)
    .map((row) => row.split("\t"));
  expect([code, rows], stderr).toEqual([0, PLAN]);
});

test.each([
  ["business_unit", "bussiness_unit", 'line 6: unknown key "bussiness_unit"; did you mean business_unit?'],
  ["active: false", "secret: whsec_MARKER", 'line 9: unknown key "secret"'],
  ["active: false", "url: https://c.example", "line 9: url is given twice"],
  ["active: false", "active: maybe", "line 9: active takes true or false"],
  ["active: false", "active:", "line 9: active is empty"],
  ["retail", "", "line 6: business_unit is empty"],
  ["retail", '""', "line 6: business_unit is empty"],
  ["retail", "!env MARKER", "line 6: tags"],
  ["retail", "*nowhere", "line 6: this alias has no anchor"],
  ['["*"]', "[*]", 'line 8: a * needs quotes: "*"'],
  ['["*"]', "[]", "line 8: events is empty"],
  ["scan.failed", "scan.faild", 'line 5: unknown event "scan.faild"; did you mean scan.failed?'],
  ["scan.failed", "webhook.test", "line 5: webhook.test cannot be subscribed to"],
  ['    events: ["*"]\n', "", "line 7: this entry has no events"],
  ["https://b.example/y", "b.example/MARKER", "line 7: url takes one URL"],
  ["b.example/y", "b.example/{{ MARKER }}", "line 7: url holds a variable"],
  ["    active", "\tactive", "line 9: YAML is indented with spaces"],
  ["    active", "      active", "line 9: "],
  ["version: 1", "version: 2\nnewer: true", "line 2: this release reads only version 1"],
  ["false\n", "false\n---\nwebhooks: []\n", "line 10: a second document"],
  ["    active", "<<<<<<< HEAD\n    active", "line 9: "],
])("with %j as %j, the error gives the line and no value", async (right, wrong, cause) => {
  const result = await plan(YAML.replace(right, wrong));
  expect(result).toMatchObject(refused(`hooks, ${cause}`));
  expect(result.stderr).not.toContain("MARKER");
});

const laughs = Array.from({ length: 30 }, (_, n) => `&l${n + 1} [${Array(9).fill(`*l${n}`)}]`);
const merges = Array.from(
  { length: 60 },
  (_, n) => `  - &m${n + 1} {<<: [*m${n}, *m${n}, *m${n}], url: "https://a.example/${n}"}`,
);
let nestedMerges = "&n0 {a: b}";
for (let n = 0; n < 40; n++) nestedMerges = `&n${n + 1} {a: ${nestedMerges}, <<: [*n${n}, *n${n}]}`;

test.each([
  [
    "nested aliases",
    `webhooks:\n  - url: https://a.example\n    events: [&l0 x, ${laughs}]`,
    "line 3: the aliases here repeat too much",
  ],
  [
    "merges that multiply",
    `webhooks:\n  - &m0 {url: "https://a.example", events: "*"}\n${merges.join("\n")}`,
    "line 10: the aliases here repeat too much",
  ],
  ["merges that multiply inside one another", `webhooks: ${nestedMerges}`, "line 1: the aliases here"],
  ["45,000 aliases", `version: &v 1\nwebhooks: [${"*v,".repeat(45_000)}]`, "line 2: the aliases here"],
  ["an alias of itself", "webhooks: &all\n  - *all", "line 2: this alias is inside the value"],
  ["a merge of itself", "webhooks:\n  - &a {<<: *a}", "line 2: this alias is inside the value"],
  ["a merge of text", "version: &v 1\nwebhooks:\n  - <<: [*v]", "line 3: what << merges must have keys"],
  [
    "a mistake in what is merged",
    "webhooks:\n  - url: https://a.example\n    <<: &usual\n      events: '*'\n      active: maybe",
    "line 5: active takes true or false",
  ],
  ["a tag that the library knows", "webhooks: !!set {a}", "line 1: tags"],
  ["deep nesting", `webhooks: ${"[".repeat(20_000)}`, "line 1: "],
  [
    "1,001 entries",
    `webhooks:\n${"  - {url: a, events: b}\n".repeat(1001)}`,
    "1001 entries, and the limit is 1000",
  ],
  ["a megabyte of brackets", "[".repeat(2 ** 20), "far too much; the limit is 1000 entries"],
  ["a code fence", `\`\`\`yaml\n${YAML}\`\`\`\n`, "line 1: "],
  ["UTF-16 without a byte-order mark", Buffer.from(YAML, "utf16le"), "is not UTF-8 text (line 1"],
  ["over 1 MiB", `${YAML}#${"x".repeat(2 ** 20)}`, "over the limit of 1 MiB"],
  ["Latin-1 in a value", Buffer.from(YAML.replace("retail", "Büro"), "latin1"), "line 6: this is not UTF-8"],
])("a file with %s is refused before any request", async (_, content, cause) => {
  const result = await plan(content);
  expect([result, result.world.tap.requests]).toMatchObject([refused(cause), []]);
});

test("1,000 entries with every key and every event are within the limits", async () => {
  const entry = (_, n) => ({
    url: `https://a.example/${n}`,
    events: [...EVENT_NAMES, "*"],
    active: true,
    business_unit: "retail",
  });
  const file = { version: 1, webhooks: Array.from({ length: 1000 }, entry) };
  for (const text of [stringify(file), JSON.stringify(file, null, 2)]) {
    expect(JSON.parse((await plan(text, "--json")).stdout)).toHaveLength(1000);
  }
});

test("1,000 entries may all merge the first", async () => {
  const others = Array.from({ length: 999 }, (_, n) => `  - {<<: *first, url: "https://a.example/${n}"}`);
  const first = `  - &first {url: "https://a.example", events: [${EVENT_NAMES}], active: false}`;
  const { stdout } = await plan(["webhooks:", first, ...others].join("\n"), "--json");
  expect(JSON.parse(stdout)).toHaveLength(1000);
});

test("export writes a sorted file without secrets, as YAML or JSON", async () => {
  const world = await withToken();
  await subscribe(world, "https://b.example/y", "--events '*' --inactive");
  await subscribe(world, "https://a.example/x", "--events scan.failed,scan.completed --business-unit retail");
  const { stdout } = await world.ok("webhooks export");
  expect(stdout).toBe(`version: 1
webhooks:
  - url: https://a.example/x
    events: [scan.completed, scan.failed]
    active: true
    business_unit: retail
  - url: https://b.example/y
    events: ["*"]
    active: false
    business_unit: null
`);
  await world.ok(`webhooks export --output ${world.file("hooks.json")}`);
  expect(JSON.parse(readFileSync(world.file("hooks.json"), "utf8"))).toEqual(parse(stdout));
  expect((await world.ok("webhooks export --json")).json).toEqual(parse(stdout));
  await world.ok("webhooks apply - --check --prune", { stdin: stdout });
  expect(await world.run("webhooks export --format csv")).toMatchObject(refused("YAML, or JSON"));
  expect((await world.run("webhooks export", { stdoutFails: "EPIPE" })).code).toBe(1);
});

test.each([
  "https://me:MARKER@a.example/x",
  "https://a.example/x?token=MARKER",
  "https://a.example/services/T0/B0/MARKER0123456789abcdef",
])("the URL %s goes only to a private file, or where it is asked for", async (url) => {
  const world = await withToken();
  await subscribe(world);
  world.acme.webhooks[0].url = url;
  const piped = await world.run("webhooks export");
  expect(piped).toMatchObject(refused("may be a secret"));
  expect(piped.stdout + piped.stderr).not.toContain("MARKER");
  await world.ok(`webhooks export --output ${world.file("hooks.yaml", "")}`);
  expect(statSync(world.file("hooks.yaml")).mode & 0o777).toBe(0o600);
  expect((await world.ok("webhooks export --output -")).stdout).toContain(url);
  expect((await world.ok("webhooks export", { terminal: 80 })).stdout).toContain(url);
});

const APPLIED = '{"webhooks": [{"url": "https://a.example/x#y", "events": ["*"]}]}';

test.each([
  [`# Ours\n${stringify(JSON.parse(APPLIED))}`, "has comments"],
  [`${APPLIED} // Ours`, "has comments"],
  [APPLIED.replace("a.example", "new.example"), "has entries that differ"],
  [APPLIED.replace("*", "scan.failed"), "has entries that differ"],
  ["Dear reader", "has content that"],
])("export does not wipe the file %j", async (content, cause) => {
  const world = await withToken();
  await subscribe(world, "https://a.example/x#y");
  const line = `webhooks export --output ${world.file("hooks", content)}`;
  expect([await world.run(line), readFileSync(world.file("hooks"), "utf8")]).toMatchObject([
    refused(cause),
    content,
  ]);
  world.file("hooks", APPLIED);
  for (const name of "bc") {
    await subscribe(world, `https://${name}.example//x`);
    await world.ok(line);
  }
  expect(parse(readFileSync(world.file("hooks"), "utf8")).webhooks).toHaveLength(3);
});

test("whatever export writes, apply finds no drift in, and an event that is newer than the tool is kept", async () => {
  const world = await withToken();
  await subscribe(world);
  const odd = fc.constantFrom(
    "null",
    "no",
    "1e3",
    "*a",
    " a ",
    "a: b",
    "#",
    "“a”",
    "a\u00A0b",
    "\u001b[2J",
    "##[a]",
    "\uFFFD",
    "a\nb",
  );
  const unit = fc.oneof(
    odd,
    fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => /\w/.test(text)),
  );
  await fc.assert(
    fc.asyncProperty(unit, fc.constantFrom("", "--json"), async (business_unit, format) => {
      Object.assign(world.acme.webhooks[0], { business_unit, events: ["review.finished", "scan.failed"] });
      const { stdout } = await world.ok(`webhooks export ${format}`);
      expect(stdout).not.toMatch(/[^\P{Cc}\n]|##\[/u);
      await world.ok("webhooks apply - --check --prune", { stdin: stdout });
    }),
    { seed: 13, numRuns: 80 },
  );
});
