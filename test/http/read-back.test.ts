import { describe, expect, test } from "vitest";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../support/servers.ts";
import { signedIn, subscribe, withToken } from "../support/world.ts";

const WRITE = /^(POST|PATCH|DELETE)/;

async function prepared() {
  const world = await signedIn();
  await subscribe(world);
  world.acme.scans[1].completed_at = null;
  world.acme.scans[1].status = "running";
  return world;
}

const WRITES = [
  "vulns update 3 --severity critical --reason R",
  "vulns update 3 --status fixed",
  "webhooks update wh_af9e3081 --disable",
  "webhooks delete wh_af9e3081 --yes",
  "assets update admin.acme.example --business-unit retail",
  "scans cancel scan_5f3c6102 --yes",
  "tokens revoke tok_5689059a --yes",
];

describe.each(WRITES)("`%s`", (line) => {
  test("is proved by a change, and not by what was so before", async () => {
    const world = await prepared();
    world.tap.on(WRITE, actThenDrop, 1);
    await world.ok(line);
    world.tap.on(WRITE, BAD_GATEWAY);
    expect(await world.run(line)).toMatchObject({ code: 8, fix: expect.stringContaining("pentestctl") });
  });

  test("is not done by a 200 that says that it failed", async () => {
    const world = await prepared();
    world.tap.on(WRITE, { json: { success: false, message: "Locked" } });
    const { code, stdout, stderr } = await world.run(line);
    expect([code, stdout + stderr]).toEqual([8, expect.stringContaining("Locked")]);
  });
});

test("a webhook that never was is not deleted by a 502, nor one by a proxy's 404", async () => {
  const world = await prepared();
  world.tap.on(WRITE, BAD_GATEWAY);
  expect((await world.run("webhooks delete wh_typo --yes")).code).toBe(8);
  world.tap.on(WRITE, () => world.tap.on(/^GET/, { status: 404, body: "<html>" }) && BAD_GATEWAY);
  expect((await world.run("webhooks delete wh_af9e3081 --yes")).code).toBe(8);
});

test("what could not be read before proves nothing afterwards", async () => {
  const world = await withToken();
  world.tap.on(/^PATCH/, BAD_GATEWAY);
  world.tap.on(/^GET/, BAD_GATEWAY, 1);
  expect((await world.run(`vulns update ${world.id(1)} --status open`)).code).toBe(8);
});

test.each([
  ["vulns update 3 --status fixed", { id: "vuln_fd73dab3", status: "open" }],
  ["webhooks update wh_af9e3081 --disable", { webhook: { id: "wh_af9e3081", is_active: true } }],
  ["webhooks update wh_af9e3081 --url https://b.example", { id: "wh_af9e3081", url: "https://a.example" }],
  ["scans cancel scan_5f3c6102 --yes", { id: "scan_5f3c6102", status: "completed" }],
])("`%s` fails if the answer shows the old value", async (line, json) => {
  const world = await prepared();
  world.tap.on(WRITE, { json });
  expect(await world.run(line)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("took the request, but"),
  });
});

test.each([
  { success: false },
  { ok: false },
  { error: "Jira is down" },
  { status: "failed" },
  { errors: ["No"] },
])("a push that is answered %j and then cannot be previewed is unknown", async (json) => {
  const world = await withToken();
  world.tap.on(/push$/, () => world.tap.on(/preview/, BAD_GATEWAY) && { json });
  expect(await world.run("tickets push 1 2 --provider jira --yes --json")).toMatchObject({
    code: 8,
    json: [{ outcome: "unknown" }, { outcome: "unknown" }],
  });
});

test("a test event that the answer calls failed is not on its way", async () => {
  const world = await prepared();
  world.tap.on(WRITE, { json: { success: false } });
  expect((await world.run("webhooks test wh_af9e3081")).code).toBe(8);
});

test("a delivery's own status, or a URL in the platform's spelling, is no failure of the request", async () => {
  const world = await prepared();
  world.tap.on(WRITE, { json: { id: "wh_af9e3081", status: "failed", error: "Refused" } });
  await world.ok("webhooks resend wh_af9e3081 d1");
  world.tap.on(WRITE, { json: { id: "wh_af9e3081", url: "https://b.example/?key=****" } });
  await world.ok("webhooks update wh_af9e3081 --url https://B.example?key=1");
});

test("of two new webhooks for one URL, neither is claimed after a lost answer", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, async ({ pass }) => (await pass()) && (await pass()) && "drop");
  const { code, fix } = await world.run("webhooks create --url https://a.example --events '*'");
  expect([code, fix]).toEqual([8, expect.stringContaining("webhooks list")]);
});

test.each([
  ["sandbox's", undefined],
  ["silent", rewrite(({ requested_scopes: _, ...grant }) => grant)],
])(
  "`scopes set full` under a narrow ceiling warns, from the %s answer, and its fix works",
  async (_, rule) => {
    const world = await signedIn({ login: "--scope-profile tickets" });
    if (rule) world.tap.on(/^PATCH/, rule);
    const narrow = await world.ok("scopes set full");
    expect(narrow.stderr).toMatch(/warning: not granted: .*webhooks:write/);
    expect(narrow.fix).toContain("login --scope-profile full");
    await world.follow(narrow);
    expect((await world.ok("scopes set full")).stderr).not.toContain("warning");
  },
);

test("`scopes set full` does not warn of what the role rules out", async () => {
  const world = await signedIn({ role: "viewer" });
  expect((await world.ok("scopes set full")).stderr).not.toContain("warning");
});
