import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { onePage } from "../../support/servers.ts";
import { subscribe, withToken } from "../../support/world.ts";

/** Gives finding 3 the id "1", which is also the display number of another. */
async function withNumericId(options) {
  const world = await withToken(options);
  const { findings } = world.acme;
  const [other, target] = [world.finding(1), world.finding(3)];
  findings.delete(target.id);
  findings.set("1", Object.assign(target, { id: "1" }));
  return Object.assign(world, { other, target });
}

describe("a write is never aimed at another record", () => {
  test.each([400, 404, 422])("after a %i to its PATCH", async (status) => {
    const world = await withNumericId();
    world.tap.on(/^PATCH \/vulnerabilities\/1$/, { status, json: { detail: "No change" } });
    expect(await world.run("vulns update 1 --status fixed")).toMatchObject({
      code: status === 404 ? 6 : 2,
      stderr: expect.stringContaining("No change"),
    });
    expect(world.other.status).toBe("open");
  });

  test("after a 400 to its preview", async () => {
    const world = await withNumericId();
    world.tap.on(/\/1\/preview/, { status: 400, json: { detail: "No preview" } });
    expect(await world.run("tickets push 1 --provider jira --yes")).toMatchObject(refused("No preview"));
    expect(world.tap.seen(/push$/)).toEqual([]);
  });

  test("after a 500 to the look-up of its id", async () => {
    const world = await withNumericId();
    world.tap.on(/^GET \/vulnerabilities\/1$/, { status: 500, json: {} });
    await world.ok("vulns update 1 --status fixed");
    expect([world.other.status, world.target.status]).toEqual(["open", "fixed"]);
  });

  test("by a token that cannot read, which still reaches an id that looks like a number", async () => {
    const world = await withNumericId({ scopes: ["vulnerabilities:write"] });
    await world.ok("vulns update 1 --status fixed");
    expect(world.target.status).toBe("fixed");
    expect((await world.run("vulns update 2 --status fixed")).stderr).toContain("vulnerabilities:read");
  });
});

test("a number that gets a 500 as an id is tried as a display number", async () => {
  const world = await withToken({ quirks: ["number-is-500"] });
  expect((await world.ok("vulns get 7 --json")).json.id).toBe(world.id(7));
  expect((await world.run("vulns get 70")).code).toBe(7);
  await world.ok("vulns update 7 --status fixed");
  await world.ok("tickets push 7 --provider jira --yes");
  expect(world.finding(7).status).toBe("fixed");
});

describe.each([[[]], [["prefixed-numbers"]]])("with the quirks %j", (quirks) => {
  test.each([
    () => "VULN-7",
    () => "vuln-0007",
    () => "7",
    () => '"7"',
    ({ id }) => `"${id(7)}"`,
    ({ id }) => `https://app.example.com/dashboard/vulnerabilities/${id(7)}?tab=evidence#top`,
    ({ id }) => `https://app.example.com/pentests/scan_5f3c6102/issues/${id(7)}/`,
    ({ id }) => `https://app.example.com/#/findings/${id(7)}`,
    ({ id }) => `https://app.example.com/issues?id=${id(7)}`,
    ({ url }) => `${url}/issues/7`,
  ])("%s is the finding, as an argument and on stdin", async (write) => {
    const world = await withToken({ quirks });
    const typed = write(world);
    expect((await world.ok(["vulns", "get", typed, "--json"])).json.id).toBe(world.id(7));
    const preview = "tickets preview --provider jira --jq .[].vulnerability_id".split(" ");
    expect((await world.ok([...preview, typed])).stdout).toBe(`${world.id(7)}\n`);
    expect((await world.ok([...preview, "-"], { stdin: typed })).stdout).toBe(`${world.id(7)}\n`);
  });

  test.each([
    ["a ticket's key", "SEC-7", 6, "SEC-7"],
    ["another tracker's issue", "https://github.com/acme/shop/issues/7", 2, "leads to github.com"],
    ["a scan's link", "https://app.example.com/scans/7", 2, "does not name one finding"],
    [
      "a row that xargs passed on",
      "vuln_b2c0b4d9,9,low,open,OAuth 2 state is not checked",
      2,
      "both numbers and words",
    ],
  ])("%s changes nothing", async (_, typed, code, cause) => {
    const world = await withToken({ quirks });
    const before = JSON.stringify([...world.acme.findings.values()]);
    expect(await world.run(["vulns", "update", typed, "--status", "fixed"])).toMatchObject({
      code,
      stderr: expect.stringContaining(cause),
    });
    expect(JSON.stringify([...world.acme.findings.values()])).toBe(before);
  });
});

test("another tracker's issue is no finding, however its link is wrapped", async () => {
  const world = await withToken();
  expect(await world.run(["vulns", "get", '"<https://github.com/acme/shop/issues/7>"'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("leads to github.com"),
  });
});

test("a prefixed number is found on a platform whose search compares whole numbers", async () => {
  const world = await withToken({ quirks: ["prefixed-numbers"] });
  world.tap.on(/search=7&/, onePage([]));
  expect((await world.ok("vulns get VULN-7 --json")).json.id).toBe(world.id(7));
});

test("a row that xargs has cut into words changes nothing", async () => {
  const world = await withToken();
  expect((await world.run("vulns update vuln_b2c0b4d9 9 low open OAuth 2 state --status fixed")).code).toBe(
    2,
  );
  expect(world.tap.requests).toEqual([]);
});

test("scans, webhooks and tokens are named by a link or in quotes too", async () => {
  const world = await withToken();
  const { id } = await subscribe(world);
  const link = "https://app.example.com/dashboard";
  expect((await world.ok(`scans get ${link}/pentests/scan_c104e751/findings --json`)).json.id).toBe(
    "scan_c104e751",
  );
  expect((await world.ok('vulns list --scan "scan_c104e751"')).rows).toHaveLength(5);
  expect((await world.ok(`webhooks get ${link}/settings/webhooks/${id} --json`)).json.id).toBe(id);
  await world.ok('tokens revoke "tok_5689059a" --yes');
});
