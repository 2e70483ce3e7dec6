import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

const START = "scans start --domain shop.acme.example";
const sent = (world) => world.tap.seen(/^POST \/scans$/);

test("a scan without a domain is a code review, and help names the default tier", async () => {
  const world = await withToken();
  await world.ok("scans start --repo acme/storefront");
  await world.ok(`${START} --repo acme/storefront`);
  await world.ok("scans start --repo acme/storefront --engagement-type compliance_pentest");
  expect(sent(world).map(({ json }) => json().engagement_type)).toEqual([
    "code_review",
    undefined,
    "compliance_pentest",
  ]);
  expect((await world.ok("scans start --help")).stdout).toContain("default is ultra");
});

test.each([
  ["git@github.com:acme/storefront.git", {}],
  ["git@github.com:acme/storefront.git@release/1", { branch: "release/1" }],
  ["https://ci:MARKER@git.example/acme/storefront.git", {}],
  ["ssh://git@github.com:22/acme/storefront", {}],
  ["github.com/acme/storefront@fix,v2", { branch: "fix,v2" }],
])("--repo %s is acme/storefront", async (typed, { branch }) => {
  const world = await withToken();
  const { id } = world.acme.repositories[1];
  await world.ok(`scans start --repo ${typed}`);
  const { repository_ids, repository_branches } = sent(world)[0].json();
  expect([repository_ids, repository_branches?.[id]]).toEqual([[id], branch]);
});

test("a remote that names no repository does not show its password", async () => {
  const { code, stderr } = await (await withToken()).run(
    "scans start --repo https://ci:MARKER@git.example/acme/storefrnt",
  );
  expect([code, stderr]).toEqual([6, expect.stringContaining("did you mean acme/storefront?")]);
  expect(stderr).not.toContain("MARKER");
});

test("lists of assets may stand between commas or blanks", async () => {
  const world = await withToken();
  await world.ok(
    "scans start --domain 'shop.acme.example admin.acme.example' --repo acme/storefront@main,acme/payments-api",
  );
  const { domain_ids, repository_ids } = sent(world)[0].json();
  expect([domain_ids.length, repository_ids.length]).toEqual([2, 2]);
});

test.each(["Pentest #12", "-first", "k".repeat(201), "夜間"])("the key %s goes as its hash", async (key) => {
  const world = await withToken();
  await world.ok([...START.split(" "), `--idempotency-key=${key}`]);
  expect(sent(world)[0].headers["idempotency-key"]).toBe(createHash("sha256").update(key).digest("hex"));
});

test.each(["start-outcome-unknown", "start-retry-safe", "start-answers-id"])(
  "against %s, one scan is started and reported as new",
  async (quirk) => {
    const world = await withToken({ quirks: [quirk] });
    const { json, stderr } = await world.ok(`${START} --idempotency-key run-1 --json`);
    expect(world.acme.scans.slice(2).map(({ id }) => id)).toEqual([json.scan_id]);
    expect(new Set(sent(world).map(({ headers }) => headers["idempotency-key"]))).toEqual(new Set(["run-1"]));
    expect(stderr).toContain("Started");
  },
);

test("a 409 that stays open is exit 8, with a key that can be pasted", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, { status: 409, json: { detail: "Unsure", code: "idempotency_outcome_unknown" } });
  const quote = process.platform === "win32" ? '"' : "'";
  expect(await world.run(`${START} --idempotency-key 'run #1'`)).toMatchObject({
    code: 8,
    fix: expect.stringContaining(`--idempotency-key ${quote}run #1${quote}`),
  });
});

describe("a key that was used before", () => {
  const line = `${START} --idempotency-key run-1 --json`;

  test("is said to be the earlier scan, with its status now", async () => {
    const world = await withToken();
    const { scan_id } = (await world.ok(line)).json;
    world.clock.advance(60_000);
    world.tap.on(
      /^POST/,
      rewrite((answer) => ({ ...answer, status: "pending" })),
    );
    const { json, stderr } = await world.ok(line);
    expect(json).toMatchObject({ scan_id, status: "completed", replayed: true });
    expect(stderr).toMatch(/earlier scan.* is completed/);
    expect(stderr).not.toMatch(/Started|spends credits/);
  });

  test("without scans:read, is told by the platform's header or not claimed to be new", async () => {
    const world = await withToken({ scopes: ["scans:write", "assets:read"] });
    expect((await world.ok(line)).stderr).toContain("If this key was used");
    world.tap.on(/^POST/, async ({ pass }) => ({
      ...(await pass()),
      headers: { "idempotent-replayed": "true" },
    }));
    expect((await world.ok(line)).json.replayed).toBe(true);
  });
});

test.each(["canceled", "stopped", "error", "expired"])(
  "a scan that is %s has ended, and does not pass",
  async (status) => {
    const world = await withToken();
    expect(
      await world.run(`${START} --focus sandbox:${status} --fail-on critical --max-wait 5m --json`),
    ).toMatchObject({
      code: 1,
      json: { passed: false },
      error: { code: `scan_${status}`, message: expect.not.stringContaining("go on with") },
    });
  },
);

describe("SARIF", () => {
  test.each([
    ["202 and a status", { status: 202, json: { status: "generating" } }, 7],
    ["an error object", { json: { error: { message: "No report" } } }, 1],
    ["an error beside empty runs", { json: { error: "No report", runs: [] } }, 1],
    ["an object with runs further down", { json: { note: "runs", data: { runs: [] } } }, 1],
    ["a body that is cut after a brace", { body: '{"version":"2.1.0","runs":[{"tool":{}' }, 7],
    ["two documents", { body: '{"runs":[]}{"runs":[]}' }, 7],
    ["no body", { status: 204 }, 7],
  ])("%s is an error, and the old file stays", async (_, answer, code) => {
    const world = await withToken();
    world.tap.on(/sarif/, answer);
    const path = world.file("out.sarif", "good");
    for (const flags of [`--output ${path}`, "--jq .runs", ""]) {
      expect((await world.run(`scans sarif scan_c104e751 ${flags}`)).code, flags).toBe(code);
    }
    expect(readFileSync(path, "utf8")).toBe("good");
  });

  test("that is not ready yet prints nothing, and its fix works", async () => {
    const world = await withToken({ quirks: ["sarif-pending"] });
    expect(await world.run("scans sarif scan_c104e751")).toMatchObject({ code: 7, stdout: "" });
    expect((await world.ok("scans sarif scan_c104e751")).json.runs).toHaveLength(1);
  });
});

test("a repository in a flag of its own is never taken for the rest of a branch", async () => {
  const world = await withToken();
  await world.run("scans start --repo acme/storefront@main --repo cm3x9k2ab0001");
  const { repository_ids, repository_branches } = sent(world)[0].json();
  expect([repository_ids.at(-1), Object.values(repository_branches)]).toEqual(["cm3x9k2ab0001", ["main"]]);
});

test("the id of a failed request is not a scan's, and a reused key says what to do", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, { json: { success: false, id: "req_1" } }, 1);
  expect((await world.run(START)).code).toBe(8);
  await world.ok(`${START} --idempotency-key k`);
  expect((await world.run(`${START} --idempotency-key k --tier lite`)).fix).toContain("nothing was bought");
});

test("a scan that is still running after its cancellation is not called cancelled", async () => {
  const world = await withToken();
  world.tap.on(/cancel$/, { json: { id: "scan_c104e751", status: "running" } });
  expect((await world.ok("scans cancel scan_c104e751 --yes")).stderr).toContain("it is still running");
});

test("--input may name the targets, and without any a script is refused", async () => {
  const world = await withToken();
  const domain_ids = [world.acme.domains[0].id];
  await world.ok("scans start --input -", { stdin: JSON.stringify({ domain_ids }) });
  expect((await world.run("scans start --input -", { stdin: '{"focus": "all"}' })).code).toBe(2);
  expect(world.tap.seen(/^POST/).map((request) => request.json())).toEqual([{ domain_ids }]);
});
