import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { subscribe, withToken } from "../support/world.ts";

test("a webhook is found by its URL, even one that looks like a link to another", async () => {
  const world = await withToken();
  const first = await subscribe(world, "https://a.example");
  const second = await subscribe(world, `https://b.example/webhooks/${first.id}`);
  const idOf = async (typed) => (await world.ok(`webhooks get ${typed} --json`)).json.id;
  expect([
    await idOf("https://A.example/"),
    await idOf(second.url),
    await idOf(`https://app.example/webhooks/${first.id}`),
  ]).toEqual([first.id, second.id, first.id]);
  await world.ok(`webhooks delete ${second.url} --yes`);
  expect(world.acme.webhooks.map(({ id }) => id)).toEqual([first.id]);
});

test("two matches is exit 2 and lists them; none is exit 6 with the near match; neither writes", async () => {
  const world = await withToken();
  const twins = [
    await subscribe(world),
    await subscribe(world, undefined, "--events '*' --business-unit retail"),
  ];
  world.tap.requests.length = 0;
  expect(await world.run("webhooks delete https://hooks.example.com/a --yes")).toMatchObject(
    refused(new RegExp(twins.map(({ id }) => id).join(".*"))),
  );
  for (const [line, guess] of [
    ["webhooks delete https://hooks.example.com/A?key=MARKER --yes", "https://hooks.example.com/a"],
    ["schedules delete 'weekly shop pentest' --yes", "Weekly shop pentest"],
    ["tokens revoke 'Service key, every scop' --yes", "Service key, every scope"],
  ]) {
    const { code, stderr } = await world.run(line);
    expect([code, stderr]).toEqual([6, expect.stringContaining(`did you mean ${guess}?`)]);
    expect(stderr).not.toContain("MARKER");
  }
  expect(world.tap.seen(/^DELETE/)).toEqual([]);
});

test("a token's name means the one that is not revoked, even if the name looks like an id", async () => {
  const world = await withToken();
  const create = async () => (await world.ok("tokens create --name ci_2026 --json")).json.id;
  const revoke = async () => (await world.ok("tokens revoke ci_2026 --yes --json")).json.id;
  expect(await create()).toBe(await revoke());
  expect(await create()).toBe(await revoke());
});

test("an id or a link needs no scope to read, and a name says which it needs", async () => {
  const world = await withToken();
  const [webhook, [schedule]] = [await subscribe(world), (await world.ok("schedules list --json")).json];
  world.useToken(world.sandbox.issue("service", ["webhooks:write", "schedules:write"]));
  for (const [line, scope] of [
    [`webhooks delete ${webhook.url}`, "webhooks:read"],
    [`schedules delete '${schedule.name}'`, "schedules:read"],
  ]) {
    const { code, error } = await world.run(`${line} --yes --json`);
    expect([code, error.required_scope]).toEqual([5, scope]);
  }
  await world.ok(`webhooks delete https://app.example/webhooks/${webhook.id} --yes`);
  await world.ok(`schedules delete ${schedule.id} --yes`);
  expect(world.tap.seen(/^DELETE/).length).toBe(2);
});

test.each([
  [
    "xterm",
    [
      ["Type to search", "17"],
      ["❯ vuln_", ""],
    ],
  ],
  [
    "dumb",
    [
      ["Type to search", "no such finding\n"],
      ["Nothing matches", "17\n"],
      ["Type a number", "1\n"],
    ],
  ],
])("a long picker is searched, with TERM=%s", async (TERM, steps) => {
  const world = await withToken({ findings: 250 });
  const picker = world.start("vulns get --json", { terminal: 80, keys: true, env: { TERM } });
  for (const [question, typed] of steps) await picker.answer(question, typed);
  if (TERM === "xterm") await picker.answer(`❯ ${world.id(17)}`, "\r");
  expect((await picker.done).json.display_number).toBe(17);
});

test("several targets are picked from a long list, a search at a time", async () => {
  const world = await withToken();
  for (let n = 1; n <= 12; n++) await world.ok(`api domains -f domain=site${n}.example -f asset_type=api`);
  const picker = world.start("scans start --json", { terminal: 80, keys: true, env: { TERM: "dumb" } });
  await picker.answer("Type to search", "site7\n1\ny\nstorefront\n1\nn\n");
  expect((await picker.done).json.title).toBe("Pentest of site7.example, acme/storefront");
});

test("a mistyped URL of a receiver is never read as a link to another webhook", async () => {
  const world = await withToken();
  const other = await subscribe(world, "https://a.example");
  await subscribe(world, `https://me.example/webhooks/${other.id}/in`);
  expect((await world.run(`webhooks delete https://me.example/webhooks/${other.id} --yes`)).code).toBe(6);
  world.useToken(world.sandbox.issue("service", ["webhooks:write"]));
  expect((await world.run("webhooks delete https://me.example/webhooks/pentest --yes")).code).toBe(5);
  expect(world.tap.seen(/^DELETE/)).toEqual([]);
});

test("an id of any shape is tried, whether the list lacks it, is refused or fails", async () => {
  const world = await withToken();
  world.tap.on(/^DELETE/, { status: 204 });
  await world.ok("tokens revoke k57abc9xyz --yes");
  world.tap.on(/^GET \/schedules$/, { status: 403, json: { code: "insufficient_scope" } });
  expect((await world.ok("schedules delete cm3x9k2ab0001 --yes")).stderr).toContain("is taken for an id");
  world.tap.on(/^GET \/schedules$/, { status: 500 });
  await world.ok("schedules delete sched_aaa111 --yes");
  expect(world.tap.seen(/^DELETE/).map(({ line }) => line.split("/").at(-1))).toEqual([
    "k57abc9xyz",
    "cm3x9k2ab0001",
    "sched_aaa111",
  ]);
});

test("a secret that is pasted in place of a token's id is neither sent nor repeated", async () => {
  const world = await withToken();
  const secret = world.sandbox.issue("service");
  const { code, stderr } = await world.run(`tokens revoke ${secret} --yes`);
  expect([code, stderr.includes(secret), world.tap.seen(/^DELETE/)]).toEqual([6, false, []]);
});
