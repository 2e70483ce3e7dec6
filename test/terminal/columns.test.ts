import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { listener } from "../support/listener.ts";
import { refused } from "../support/refused.ts";
import { onePage } from "../support/servers.ts";
import { subscribe, until, withToken } from "../support/world.ts";

test("--columns takes headers and fields, in the order given, in every format that has columns", async () => {
  const world = await withToken();
  const stdout = async (more, options) =>
    (await world.ok(`scans list -L 1 --columns findings.critical,STATUS ${more}`, options)).stdout;
  expect(await stdout("")).toBe("1\tcompleted\n");
  expect(await stdout("--format csv")).toBe("findings.critical,Status\n1,completed\n");
  expect(await stdout("--format markdown")).toContain(
    "| findings.critical | Status |\n| --- | --- |\n| 1 | completed |",
  );
  expect(await stdout("", { terminal: 80 })).toBe(
    "FINDINGS.CRITICAL  STATUS\n1                  completed\n",
  );
});

test.each([
  ["tokens list --columns 'limited to',rbac_scopes.type -L 1", "payments\tbusiness_unit"],
  ["vulns list --columns '# cvss' --search SQL", "1\t9.8"],
  ["vulns get 1 --columns title --columns cwe", "SQL injection in the invoice search\tCWE-89"],
  ["tickets preview 1 --provider jira --columns action,assignee.id", "create\tacc-51"],
  ["tickets preview 2 --provider jira --columns title", "Orders of other customers can be read by id"],
  ["vulns list --columns CVSS --search SQL", "9.8"],
  ["api repositories --columns full_name", "acme/payments-api"],
  ["api domains --paginate --columns domain", "shop.acme.example"],
  ["schema whoami --columns effect", "read"],
  ["doctor --columns check,status", "version\tpass"],
])("`%s` starts with the row %j", async (line, row) => {
  expect((await (await withToken()).run(line)).stdout.split("\n")[0]).toBe(row);
});

test.each([
  ["--columns id,titel --format csv", 'unknown column "titel"; did you mean Title?'],
  ["--columns id.x", 'unknown column "id.x"'],
  ["--columns constructor", "Choose from ID, #, Severity"],
  ["--columns id,,title", "--columns has an empty value"],
  ["--columns id --json", "with --jq"],
])("`vulns list %s` is exit 2, and prints nothing", async (flags, cause) => {
  expect(await (await withToken()).run(`vulns list ${flags}`)).toMatchObject({
    ...refused(cause),
    stdout: "",
  });
});

test("a field that only a later page has is no mistake, and remote text in it is inert", async () => {
  const world = await withToken();
  world.tap.on(/vulnerabilities/, ({ query }) => ({
    json: {
      items: [query.get("page") === "1" ? { id: "a" } : { id: "b", rare: "=1\x1b" }],
      meta: { total_items: 2, total_pages: 2 },
    },
  }));
  expect((await world.ok("vulns list --all --columns id,rare")).stdout).toBe("a\t\nb\t'=1\\u001b\n");
  world.tap.on(/vulnerabilities/, onePage([]));
  expect((await world.ok("vulns list --columns id,rare --format csv")).stdout).toBe("ID,rare\n");
});

test("after a write, an unknown column hides neither what was done nor a secret", async () => {
  const world = await withToken();
  const { code, rows, stderr } = await world.run("tickets push 1 --provider jira --yes --columns outcom");
  expect([code, rows[0].slice(0, 2)]).toEqual([1, [world.id(1), "created"]]);
  expect(stderr).toContain('the work was done, but unknown column "outcom"');

  expect(await world.run("webhooks create --url https://a.example --events '*' --columns id")).toMatchObject(
    refused("could leave out the new secret"),
  );
  expect(world.acme.webhooks).toEqual([]);
  expect((await world.ok("completion bash --columns id")).stderr).toContain("--columns was not used");
});

test("--columns chooses what a live list prints", async () => {
  const receiver = await listener(await withToken(), "--columns event,id");
  await receiver.post({ id: "d1" });
  expect(await until(() => receiver.stdout)).toBe("scan.completed\td1\n");
});

test("what a table shows, JSON has", async () => {
  const world = await withToken();
  const created = await subscribe(world);
  const json = async (line) => (await world.ok(`${line} --json`)).json;
  const updated = await json(`webhooks update ${created.id} --disable`);
  const others = [
    await json(`webhooks get ${created.id}`),
    await json(`webhooks rotate ${created.id} --yes`),
    ...(await json("webhooks list")),
  ];
  expect([created, updated, ...others].map(({ state }) => state)).toEqual([
    "active",
    ...Array(4).fill("disabled"),
  ]);
  expect((await json("tokens create --name a --expires-in-days 2")).state).toBe("expiring");
  expect((await json("tokens list")).map(({ state }) => state)).toEqual(
    (await world.ok("tokens list")).rows.map((row) => row[1]),
  );
  expect((await json("assets list"))[0]).toMatchObject({ name: "shop.acme.example", type: "domain" });
});

test("a single record's CSV has its title and its id", async () => {
  const world = await withToken();
  const { id } = await subscribe(world);
  const record = async (line) => parse((await world.ok(`${line} --format csv`)).stdout, { columns: true })[0];
  expect(await record("vulns get 1")).toMatchObject({ ID: world.id(1), Title: world.finding(1).title });
  expect(await record(`scans get ${world.acme.scans[0].id}`)).toMatchObject({
    Title: world.acme.scans[0].title,
  });
  expect(await record(`webhooks get ${id}`)).toMatchObject({ ID: id });
});

test("a column that is named stays when it is empty, and the platform's own state stays in JSON alone", async () => {
  const world = await withToken();
  expect((await world.ok("vulns list -L 1 --columns id,cve", { terminal: 80 })).stdout).toMatch(/^ID +CVE\n/);
  world.tap.on(/tokens/, {
    json: { tokens: [{ id: "t", state: "enabled", revoked_at: "2026-01-01T00:00:00Z" }] },
  });
  expect([
    (await world.ok("tokens list")).rows[0][1],
    (await world.ok("tokens list --json")).json[0].state,
  ]).toEqual(["revoked", "enabled"]);
});
