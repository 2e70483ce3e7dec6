import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { onePage, rewrite } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const ALL = Array.from({ length: 7 }, (_, n) => ({ id: `row_${n}`, event_id: `row_${n}` }));
const IDS = `${ALL.map(({ id }) => id).join("\n")}\n`;
/** The server gives three at a time, whatever it is asked for. */
const from = (start) => ALL.slice(Number(start), Number(start) + 3);
const after = (start) => (Number(start) + 3 < ALL.length ? String(Number(start) + 3) : null);
const numbered = (query) => from(3 * ((query.get("page") ?? 1) - 1));

const STYLES = [
  [
    "audit list",
    "audit",
    (q) => ({ data: numbered(q), pagination: { page: 1, limit: 3, total: 7, total_pages: 3 } }),
  ],
  ["repos branches r_1", "repositories/r_1/branches", (q) => ({ branches: numbered(q) })],
  ["integrations azure-repos", "integrations/azure_repos/repositories", numbered],
  [
    "supply-chain components --repo r_1",
    "repositories/r_1/supply-chain/components",
    (q) => ({ snapshot: {}, components: from(q.get("offset")), meta: { total: 7 } }),
  ],
  ["logs list", "run-logs", (q) => ({ runs: from(q.get("offset")) })],
  [
    "scans trace s_1 --agent a_1 --full",
    "scans/s_1/trace",
    (q) => ({
      steps: from(q.get("cursor")),
      cursor: after(q.get("cursor")) ?? "end",
      has_more: !!after(q.get("cursor")),
    }),
  ],
  [
    "containers registries repositories g_1",
    "containers/registries/g_1/repositories",
    (q) => ({ repositories: from(q.get("cursor")), next_cursor: after(q.get("cursor")) }),
  ],
  [
    "knowledge sources documents k_1",
    "knowledge/sources/k_1/documents",
    (q) => ({ documents: from(q.get("cursor")), nextCursor: after(q.get("cursor")) }),
  ],
  [
    "llm requests",
    "llm-requests",
    (q) => ({ requests: from(q.get("before")), next_before: after(q.get("before")) }),
  ],
  ["knowledge list", "knowledge", (q) => ({ docs: ALL.slice(0, q.get("limit") ?? 3), total: 7 })],
];

async function serving(path, answer) {
  const world = await withToken();
  world.tap.on(new RegExp(`^GET /${path}(\\?|$)`), ({ query }) => ({ json: answer(query) }));
  return world;
}

test.each(STYLES)("`%s` and `api --paginate` read every page", async (line, path, answer) => {
  const world = await serving(path, answer);
  for (const command of [`${line} --all`, `api ${path} --paginate`]) {
    const { stdout, stderr } = await world.ok(`${command} --jq .[].id`);
    expect([stdout, stderr.includes("warning")]).toEqual([IDS, false]);
  }
  for (const limit of [3, 4]) {
    const { json, stderr } = await world.ok(`${line} --limit ${limit} --json`);
    expect([json.length, stderr]).toEqual([limit, expect.stringContaining(`Showing ${limit}`)]);
  }
  expect((await world.ok(`${line} --limit 7`)).stderr).not.toContain("Showing");
});

test.each([
  ["repeats its cursor", "llm requests", "llm-requests", () => ({ requests: from(0), next_before: "x" })],
  [
    "has more, and no cursor",
    "scans trace s_1 --agent a_1",
    "scans/s_1/trace",
    () => ({ steps: from(0), has_more: true }),
  ],
  [
    "ignores the page",
    "audit list",
    "audit",
    () => ({ data: from(0), pagination: { total: 7, total_pages: 3 } }),
  ],
  [
    "ends before its total",
    "logs list",
    "run-logs",
    (q) => ({ runs: q.get("offset") ? [] : from(0), total: 7 }),
  ],
])("a server that %s ends the list, which then fails", async (_, line, path, answer) => {
  const { json, code } = await (await serving(path, answer)).run(`${line} --all --json`);
  expect([json.length, code]).toEqual([3, 7]);
});

test("a list that the platform caps says so, also where its limit cannot be raised", async () => {
  const rows = (length) => Array.from({ length }, (_, n) => ({ id: `c${n}` }));
  const world = await serving("chat", () => ({ chats: rows(50) }));
  expect((await world.ok("chat list --all")).stderr).toContain("caps this list at 50, so there may be more");
  world.tap.on(/^GET \/chat$/, { json: { chats: rows(49) } });
  expect((await world.ok("chat list --all")).stderr).toBe("");
  world.tap.on(/^GET \/knowledge/, ({ query }) =>
    query.has("limit") ? { status: 422, json: {} } : { json: { docs: rows(60), total: 90 } },
  );
  const { code, fix } = await world.run("knowledge list --all");
  expect([code, fix]).toEqual([7, "to accept these rows, add --limit 60"]);
  expect((await world.ok("knowledge list --limit 60")).stderr).toContain("Showing 60 of 90");
});

/** The command, the list that it reads, and the field that has the rows. */
const UNPAGED = [
  ["schedules list", "schedules", "schedules"],
  ["schedules get 'Weekly shop pentest'", "schedules", "schedules"],
  ["api schedules --paginate", "schedules", "schedules"],
  ["members list", "organization/members", "members"],
  ["webhooks list", "webhooks", "webhooks"],
  ["tokens list", "tokens", "tokens"],
  ["integrations list", "integrations", "integrations"],
  ["scans retest scan_c104e751 --yes", "scans/scan_c104e751/retests", "runs"],
];

test.each(UNPAGED)("`%s` does not take a list for whole that says it has more", async (line, path) => {
  const world = await withToken();
  for (const more of [{ has_more: true }, { next_cursor: "c2" }, { meta: { has_next: true } }]) {
    world.tap.on(
      new RegExp(`^GET /${path}$`),
      rewrite((answer) => ({ ...answer, ...more })),
    );
    expect(await world.run(line)).toMatchObject({ code: 7, stderr: expect.stringContaining("more rows") });
  }
});

test.each([
  ...UNPAGED,
  ["vulns list", "vulnerabilities", "items"],
  ["vulns check --fail-on low", "vulnerabilities", "items"],
  ["scans list", "scans", "items"],
  ["audit list", "audit", "data"],
])("`%s` fails on an empty list that says it is no success", async (line, path, key) => {
  const world = await serving(path, () => ({
    success: false,
    message: "Index down",
    [key]: [],
    meta: { total_items: 0 },
  }));
  expect(await world.run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining("Index down") });
});

test("rows that arrive while a list is read are no failure, but one that leaves is", async () => {
  const world = await withToken({ findings: 150 });
  const change = (by) =>
    world.tap.on(
      /page=2&/,
      rewrite(({ meta }) => void Object.assign(meta, { total_items: 150 + by })),
    );
  change(1);
  expect((await world.ok("vulns list --all")).rows).toHaveLength(150);
  change(-1);
  expect((await world.run("vulns list --all")).code).toBe(7);
});

test("`scans list` takes several statuses, and refuses one that no scan has", async () => {
  const world = await withToken();
  const [first, second] = world.acme.scans;
  const listed = async (statuses) => (await world.ok(`scans list --status ${statuses} --jq .[].id`)).stdout;
  second.status = "failed";
  expect(await listed("completed,Failed")).toBe(`${second.id}\n${first.id}\n`);
  expect(await listed("failed,running")).toBe(`${second.id}\n`);
  expect(await world.run("scans list --status completed,faild")).toMatchObject(
    refused("did you mean failed"),
  );
  world.tap.on(/status=queued/, onePage([{ id: "s", status: "queued" }]));
  expect(await listed("queued")).toBe("s\n");
});

test("an error in place of a list of unknown shape is no empty list", async () => {
  const world = await serving("containers/images", () => ({ error: "The index is down" }));
  expect(await world.run("containers list")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("The index is down"),
  });
});

test("what comes beside a list of unknown shape is shown too, and stdout has only the rows", async () => {
  const world = await serving("asset-discovery", () => ({
    seeds: [{ host: "a.example" }],
    runs: from(0),
    schedule: { cron: "0 1 * * *" },
  }));
  const { json, stderr } = await world.ok("discovery list --json");
  expect([json, stderr]).toEqual([from(0), expect.stringMatching(/0 1 \* \* \*[\s\S]*a\.example/)]);
});

test("`api --paginate` takes no place to start from, and reads a list that is not paged", async () => {
  const world = await withToken();
  expect(await world.run("api 'run-logs?offset=5' --paginate")).toMatchObject(refused("takes no offset"));
  expect((await world.ok("api schedules --paginate --jq length")).stdout).toBe("2\n");
});

test.each(["organization", "integrations"])(
  "`api %s --paginate` is refused, since that is not one list",
  async (path) => {
    expect(await (await withToken()).run(`api ${path} --paginate`)).toMatchObject({ code: 1, stdout: "" });
  },
);

test("a cursor goes on past pages without a new row, but not for ever", async () => {
  let last = 5;
  const world = await serving("llm-requests", (query) => {
    const page = Number(query.get("before"));
    return page === last
      ? { requests: from(3) }
      : { requests: page < 2 ? from(0) : [], next_before: page + 1 };
  });
  expect(await world.ok("llm requests --all --jq length")).toMatchObject({ stdout: "6\n", stderr: "" });
  last = Infinity;
  expect((await world.run("llm requests --all")).code).toBe(7);
});

test("only a table at a terminal stops at 30 rows, and --limit limits any output", async () => {
  const world = await withToken({ findings: 100 });
  const count = async (flags, options) =>
    (await world.ok(`vulns list ${flags}`, options)).stdout.match(/vuln_/g).length;
  for (const format of ["csv", "tsv", "json", "ndjson", "markdown", "table"])
    expect([await count(`--format ${format}`), await count(`--format ${format} --limit 7`)]).toEqual([
      100, 7,
    ]);
  const terminal = { terminal: 200 };
  expect([
    await count("", terminal),
    await count("--all", terminal),
    await count("--json", terminal),
  ]).toEqual([30, 100, 100]);
  const stdin = (await world.ok("vulns list --json")).stdout;
  expect((await world.ok("vulns update - --status ignored --json", { stdin })).json).toHaveLength(100);
});

test("a gate does not pass on a counted list that says it has more", async () => {
  const world = await serving("vulnerabilities", () => ({
    has_more: true,
    items: [],
    meta: { total_items: 0 },
  }));
  expect((await world.run("vulns check --fail-on low")).code).toBe(7);
});

test("a field that is false, in what is read, is no failure", async () => {
  const world = await withToken();
  world.tap.on(
    /preview/,
    rewrite((preview) => ({ ...preview, pushed: false })),
  );
  expect((await world.ok("tickets preview 1 --provider jira --json")).json).toMatchObject([
    { pushed: false },
  ]);
});
