import { describe, expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { BAD_GATEWAY } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

test.each(["vulns list", "scans list", "tickets preview --provider jira"])(
  "in `%s`, a date as an end includes its whole day",
  async (command) => {
    const world = await withToken();
    const day = world.acme.scans[0].created_at.slice(0, 10);
    expect((await world.ok(`${command} --from ${day} --to ${day} --json`)).json).not.toEqual([]);
    expect((await world.ok(`${command} --from ${day} --to ${day}T00:00 --json`)).json).toEqual([]);
  },
);

describe.each(["vulns list", "scans list", "tickets preview --provider jira"])("in `%s`", (command) => {
  test("an asset is found by its name", async () => {
    const world = await withToken();
    const [[shop], [, storefront]] = [world.acme.domains, world.acme.repositories];
    for (const [named, byId] of [
      ["--domain-id shop.acme.example", `--domain-id ${shop.id}`],
      ["--repository-id git@github.com:acme/storefront.git", `--repository-id ${storefront.id}`],
    ]) {
      const { json } = await world.ok(`${command} ${named} --json`);
      expect([json.length > 0, json]).toEqual([true, (await world.ok(`${command} ${byId} --json`)).json]);
    }
  });

  test("a mistyped asset is exit 6 with the near match, although the platform would answer with strangers", async () => {
    const world = await withToken({ quirks: ["unattributed"] });
    const { id } = world.acme.domains[0];
    for (const [typed, meant] of [
      ["shop.acme.exmple", "shop.acme.example"],
      [id.slice(0, -1), id],
    ]) {
      expect(await world.run(`${command} --domain-id ${typed}`)).toMatchObject({
        code: 6,
        stdout: "",
        stderr: expect.stringContaining(`did you mean ${meant}?`),
      });
    }
  });
});

test.each([
  ["vulns list --scan scan_c104e75 --json", "did you mean scan_c104e751?"],
  ["vulns list --scan scan_typo", "no scan has the id scan_typo"],
  ["tickets preview --provider jira --scan scan_c104e75", "did you mean scan_c104e751?"],
  ["assets list --business-unit paymnts", "did you mean payments?"],
])("`%s` is exit 6, and no empty result", async (line, words) => {
  expect(await (await withToken()).run(line)).toMatchObject({
    code: 6,
    stdout: "",
    stderr: expect.stringContaining(words),
  });
});

test("a business unit is found in any letter case", async () => {
  const world = await withToken();
  expect((await world.ok("assets list --business-unit Payments")).rows).toHaveLength(1);
});

test("a name that may not be looked up, or a look-up that fails, is an error and no empty list", async () => {
  const world = await withToken();
  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["vulnerabilities:read"]) };
  expect((await world.run("vulns list --domain-id shop.acme.example", { env })).code).toBe(5);
  world.tap.on(/^GET \/(domains|scans)/, BAD_GATEWAY);
  for (const filter of ["--domain-id dom_typo", "--scan scan_typo"])
    expect((await world.run(`vulns list ${filter}`)).code).toBe(7);
});

test.each(["--domain-id dom_typo", "--scan scan_typo"])(
  "a token that may not look up %s gets a warning and exit 0",
  async (filter) => {
    const world = await withToken({ scopes: ["vulnerabilities:read"] });
    expect((await world.ok(`vulns list ${filter}`)).stderr).toMatch(/warning: .* was not looked up/);
  },
);

test.each(["vulns list", "vulns list --json"])(
  "`%s` says that dependency findings were left out of a search",
  async (command) => {
    const world = await withToken();
    expect((await world.ok(`${command} --search lodash`)).stderr).toContain(
      "Dependency findings were left out",
    );
    expect((await world.ok(`${command} --search lodash --finding-type dependency`)).stderr).not.toContain(
      "left out",
    );
  },
);

test("an asset that was deleted still filters, by its id", async () => {
  const world = await withToken();
  const { id } = world.acme.domains.shift();
  expect((await world.ok(`vulns list --domain-id ${id}`)).rows).toHaveLength(4);
});

describe.each([
  ["--severity critical,low", [1, 6, 9]],
  ["--min-severity high", [1, 2, 3, 6, 7, 10, 11]],
  ["--status in_progress,snoozed", [2, 4]],
  ["--search XSS", [3]],
  ["--finding-type dependency", [10]],
  ["--repository-id acme/storefront", [6, 10, 11]],
  ["--from 5d --severity critical", [6]],
  ["--to 5d", [1, 2, 3]],
])("%s selects the findings %j", (filter, numbers) => {
  test("for a preview", async () => {
    const world = await withToken();
    const { rows } = await world.ok(`tickets preview ${filter} --provider jira`);
    expect(rows.map(([id]) => id).sort()).toEqual(numbers.map(world.id).sort());
  });

  test("for a push", async () => {
    const world = await withToken();
    await world.ok(`tickets push ${filter} --provider jira --yes`);
    const pushed = world.tap.seen(/^POST .*\/push$/).map(({ line }) => line.split("/")[2]);
    expect(pushed.sort()).toEqual(numbers.map(world.id).sort());
  });
});

test.each(["audit list --action", "knowledge list --source", "scans trace scan_c104e751 --tool"])(
  "`%s` refuses a list, which would match nothing",
  async (line) => {
    expect(await (await withToken()).run(`${line} a,b`)).toMatchObject(refused("not a list"));
  },
);

test.each(["PENTESTCTL_READONLY", "PENTESTCTL_WORKSPACE_ID"])(
  "%s is refused as a near miss",
  async (name) => {
    const run = await (await withToken()).run("scans start --domain shop.acme.example", {
      env: { [name]: "1" },
    });
    expect(run).toMatchObject(refused("did you mean PENTESTCTL_"));
  },
);
