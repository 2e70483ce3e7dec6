import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { withToken } from "../support/world.ts";

test.each([
  ["--min-severity critical", [6, 1]],
  ["--severity LOW,medium --severity low --status open", [9, 8]],
  ["--status snoozed,fixed", [5, 4]],
  ["--search 認証", [7]],
  ["--finding-type dependency", [10]],
  ["--to 5d --sort-by cvss --sort-order asc --limit 2", [5, 4]],
  ["--search nothing-like-it", []],
])("`vulns list %s` finds %j", async (flags, numbers) => {
  const world = await withToken();
  expect(
    (await world.ok(`vulns list ${flags} --json`)).json.map((finding) => finding.display_number),
  ).toEqual(numbers);
});

test("`vulns get` shows the whole finding", async () => {
  const world = await withToken();
  const { stdout } = await world.ok(`vulns get ${world.id(1)}`);
  expect(stdout).toMatch(
    /^SQL injection[\s\S]*Request +GET \/v2\/invoices\/search[\s\S]*Evidence\n {2}GET[\s\S]*Remediation/,
  );
  expect((await world.run("vulns get vuln_missing")).code).toBe(6);
});

test("a display number must equal exactly one finding's", async () => {
  const world = await withToken({ findings: 120 });
  expect((await world.ok("vulns get 1 --jq .id")).stdout).toBe(`${world.id(1)}\n`);
  expect((await world.ok("vulns get #12 --jq .id")).stdout).toBe(`${world.id(12)}\n`);
  expect((await world.run("vulns get 121")).code).toBe(6);
  world.finding(7).display_number = "VULN-7";
  expect((await world.ok("vulns get vuln-7 --jq .id")).stdout).toBe(`${world.id(7)}\n`);
  world.finding(2).display_number = "1";
  expect(await world.run("vulns get 1")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("several findings"),
  });
});

test("an id that looks like a number wins over that display number", async () => {
  const world = await withToken();
  world.acme.findings.set("1", { ...world.finding(3), id: "1" });
  expect((await world.ok("vulns get 1 --jq .display_number")).stdout).toBe("3\n");
});

test("`vulns update` changes each finding once, and one failure does not hide the others", async () => {
  const world = await withToken();
  const { code, json } = await world.run(
    `vulns update 1 ${world.id(1)} missing 3 --status not-affected --severity low --reason VPN --json`,
  );
  expect([code, json]).toMatchObject([
    1,
    [{ status: "not_affected" }, { id: "missing", error: {} }, { severity: "low" }],
  ]);
  expect(world.tap.seen(new RegExp(`^PATCH .*${world.id(1)}`))).toHaveLength(1);
  for (const [flags, cause] of [
    ["", "nothing to change"],
    ["--severity low", /--severity.*--reason|--reason.*--severity/],
    ["--status closed", 'status "closed"'],
  ]) {
    expect(await world.run(`vulns update 1 ${flags}`)).toMatchObject(refused(cause));
  }
});

test.each([{ json: {} }, { status: 204 }, "drop"])(
  "an update whose answer is %j is still reported truly",
  async (answer) => {
    const world = await withToken();
    world.tap.on(/^PATCH/, async ({ pass }) => (await pass()) && answer);
    expect((await world.ok(`vulns update ${world.id(1)} --status fixed --json`)).json).toMatchObject([
      { id: world.id(1), status: "fixed" },
    ]);
  },
);
