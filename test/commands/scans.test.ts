import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectLimits } from "../support/lists.ts";
import { refused } from "../support/refused.ts";
import { actThenDrop } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const START = "scans start --domain shop.acme.example";
const POST = /^POST \/scans$/;
const POLL = /^GET \/scans\/scan_/;

test("start takes names and ids, says that it spends credits, and has a new key for each run", async () => {
  const world = await withToken();
  const { domains, repositories } = world.acme;
  const { json, stderr } = await world.ok(
    `scans start --domain https://SHOP.acme.example/ --domain ${domains[1].id} --repo acme/storefront@fix/a@b --json`,
  );
  expect(json).toEqual({ scan_id: world.acme.scans.at(-1).id, title: expect.any(String), status: "pending" });
  expect(stderr).toContain("spends credits");
  await world.ok(START);
  const [first, second] = world.tap.seen(POST);
  const repository = repositories[1].id;
  expect(first.json()).toEqual({
    domain_ids: domains.map(({ id }) => id),
    repository_ids: [repository],
    repository_branches: { [repository]: "fix/a@b" },
  });
  expect(first.headers["idempotency-key"]).not.toBe(second.headers["idempotency-key"]);
});

test.each([
  ["--domain shop.acme.exampel", 6, "did you mean shop.acme.example?"],
  ["--repo acme/storefront@", 2, "NAME@BRANCH"],
  ["", 2, "--domain or --repo"],
  ["--domain shop.acme.example --include-dependencies", 2, "needs --fail-on"],
  ["--domain shop.acme.example --fail-on high", 5, "vulnerabilities:read"],
])("`scans start %s` spends nothing", async (flags, code, words) => {
  const world = await withToken({ scopes: ["scans:read", "scans:write", "assets:read"] });
  expect(await world.run(`scans start ${flags}`)).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
  expect(world.tap.seen(POST)).toEqual([]);
});

test("a retry cannot start two scans, within a run or across runs with the printed key", async () => {
  const world = await withToken();
  world.tap.on(POST, actThenDrop, 1);
  world.tap.on(POST, { status: 409, json: { detail: "Busy", code: "idempotency_request_in_progress" } }, 1);
  await world.ok(START);
  expect(world.acme.scans).toHaveLength(3);

  world.tap.on(POST, { status: 429, json: {} }, 3);
  world.tap.on(POST, actThenDrop, 1);
  const { code, fix } = await world.run(START);
  expect(code).toBe(8);
  const key = fix.match(/--idempotency-key [\w-]+/)[0];
  await world.ok(`${START} ${key}`);
  expect(world.acme.scans).toHaveLength(4);
  expect((await world.run(`${START} --tier lite ${key}`)).code).toBe(1);
});

test("without credits it is exit 5, with where to get them", async () => {
  const world = await withToken({ plan: "free" });
  await world.ok(START);
  expect(await world.run(START)).toMatchObject({
    code: 5,
    fix: expect.stringContaining("/settings/billing"),
  });
});

test.each([
  ["--fail-on high", 3],
  ["--fail-on critical", 0],
  ["--fail-on low --focus sandbox:clean", 3],
  ["--fail-on low --focus sandbox:clean --no-include-earlier", 0],
  ["--wait --focus sandbox:fail", 1],
])("`scans start %s` exits %i", async (flags, code) => {
  const world = await withToken();
  expect(await world.run(`${START} ${flags}`)).toMatchObject({
    code,
    stderr: expect.stringMatching(/Started .*scan_[\s\S]* is (pending|running)/),
  });
});

test("a wait rides out failed polls", async () => {
  const world = await withToken();
  world.tap.on(POLL, ({ pass }) =>
    world.tap.seen(POLL).length % 12 === 1 ? pass() : { status: 503, json: {} },
  );
  const { json, stderr } = await world.ok(`${START} --wait --json`);
  expect([json.status, stderr.match(/keep trying/g).length]).toEqual(["completed", 1]);
});

test("a wait that runs out is exit 1 for start and 7 for wait, and the printed command goes on", async () => {
  const world = await withToken({ speed: 0.01 });
  const started = await world.run(`${START} --fail-on critical --max-wait 5s`);
  const { id } = world.acme.scans.at(-1);
  expect(started).toMatchObject({ code: 1, fix: `pentestctl scans wait ${id} --fail-on critical` });
  expect((await world.run(`scans wait ${id} --max-wait 5s`)).code).toBe(7);
  await world.follow(started);
});

test("any failure after the scan was bought names the command that goes on", async () => {
  const world = await withToken();
  world.tap.on(POLL, { status: 401, json: {} });
  const { code, error } = await world.run(`${START} --wait --json`);
  expect([code, error.message]).toEqual([
    4,
    expect.stringContaining(`scans wait ${world.acme.scans.at(-1).id}`),
  ]);
});

test("Ctrl-C leaves the scan running, and cancel ends it", async () => {
  const world = await withToken({ speed: 0.01 });
  world.tap.on(POLL, () => start.interrupt(), 1);
  const start = world.start(`${START} --wait`);
  expect(await start.done).toMatchObject({ code: 130, stderr: expect.stringContaining("goes on") });
  const { id, status } = world.acme.scans.at(-1);
  expect(status).toBe("pending");
  expect(await world.run(`scans cancel ${id}`)).toMatchObject(refused("add --yes"));

  world.tap.on(/cancel$/, actThenDrop);
  await world.ok(`scans cancel ${id} --yes`);
  expect((await world.ok("scans list --status CANCELLED")).rows.map(([first]) => first)).toEqual([id]);
  expect((await world.ok(`scans get ${id}`)).stdout).toMatch(/Status +cancelled/);
});

test("SARIF goes to stdout or to a file", async () => {
  const world = await withToken();
  const line = `scans sarif ${world.acme.scans[0].id}`;
  const { stdout, json } = await world.ok(line);
  await world.ok(`${line} --output ${world.file("out.sarif")}`);
  expect([json.version, json.runs[0].results.length, readFileSync(world.file("out.sarif"), "utf8")]).toEqual([
    "2.1.0",
    4,
    stdout,
  ]);
  expect(await world.run(`${line} --output ${world.file("no/such")}`)).toMatchObject(
    refused("folder does not exist"),
  );
  expect(existsSync(world.file("no"))).toBe(false);
});

test.each([
  ["breaks off", ({ response }) => response.write('{"runs": [', () => response.destroy()) || "handled"],
  ["is cut short", { body: '{"runs": [' }],
  ["is a page", { body: "<html></html>" }],
])("SARIF that %s is a failure, and leaves the old file alone", async (_, answer) => {
  const world = await withToken();
  world.tap.on(/sarif/, typeof answer === "function" ? (request) => answer(request) && "handled" : answer);
  expect((await world.run(`scans sarif x --output ${world.file("out", "old")}`)).code).not.toBe(0);
  expect([readFileSync(world.file("out"), "utf8"), readdirSync(world.folder)]).toEqual(["old", ["out"]]);
});

test("the list is searched by title, and has retests only with --include-retests", async () => {
  const world = await withToken({ quirks: ["hidden-retest"] });
  const [older, newer, retest] = world.acme.scans.map(({ id }) => id);
  const listed = async (flags) => (await world.ok(`scans list ${flags}`)).rows.map(([id]) => id);
  expect(await listed("")).toEqual([newer, older]);
  expect(await listed("--search payments-api")).toEqual([older]);
  expect(await listed("--include-retests")).toEqual([retest, newer, older]);
});

test("--limit and --all decide how many scans are listed", async () => {
  const world = await withToken();
  const { scans } = world.acme;
  while (scans.length < 31) scans.push({ ...scans[0], id: `scan_${scans.length}` });
  await expectLimits(world, "scans list");
});

test.each(["get", "wait", "agents", "trace", "work", "template", "retests", "sarif"])(
  "`scans %s latest` reads the newest scan, and says which that is",
  async (verb) => {
    const world = await withToken();
    const { id } = (await world.ok(`${START} --wait --json`)).json;
    const { stdout, stderr } = await world.ok(`scans ${verb} latest`);
    expect(stderr).toMatch(new RegExp(`The latest scan is .*${id}`));
    expect(stdout).toBe((await world.ok(`scans ${verb} ${id}`)).stdout);
  },
);

test("`scans report latest` downloads the report of the newest scan", async () => {
  const world = await withToken();
  const { id } = (await world.ok(`${START} --wait --json`)).json;
  await world.ok(`scans report latest --yes --output ${world.file("report.pdf")}`);
  expect(world.tap.seen(/\/report/).map(({ line }) => line)).toEqual([expect.stringContaining(id)]);
});

test.each(["cancel", "delete", "rerun", "retest", "upload-sarif"])(
  "`scans %s latest` is refused before any request",
  async (verb) => {
    const world = await withToken();
    expect(await world.run(`scans ${verb} latest --yes`)).toMatchObject(refused("give its id"));
    expect(world.tap.requests).toEqual([]);
  },
);

test("a gate does not take latest, which may be another project's scan", async () => {
  const world = await withToken();
  expect(await world.run("scans wait latest --fail-on critical")).toMatchObject(
    refused("latest cannot be used with --fail-on"),
  );
});
