import { expect, test } from "vitest";
import { withToken } from "../../support/world.ts";

test("a create shows every field at a glance", async () => {
  const world = await withToken({ scopes: ["integrations:read"] });
  const { stdout, stderr } = await world.ok(`tickets preview ${world.id(1)} --provider jira`);
  expect(stderr).toBe("");
  expect(stdout.replace(world.sandbox.url, "")).toMatchInlineSnapshot(`
    "Would create a Jira ticket for vuln_c104e751
      Title          SQL injection in the invoice search
      Goes to        Payments (10001)
      Via            repository: the route for its repository, "Payments API"
      Type           Bug
      Assignee       Payments on-call (acc-51)
      Labels         security, critical, cwe-89
      Priority       urgent
      Jira priority  Highest
      Due            2026-03-08
      Pentest group  Pentest of shop.acme.example, acme/payments-api (EPIC-1): exists
      Group link     /jira/EPIC-1

    Description
      The \`q\` parameter is joined into a SQL statement without binding.

      Impact: Any signed-in customer can read every other customer's invoices.
      Fix: Pass \`q\` as a bound parameter, and give the service a read-only database role.
    "
  `);
});

test("an update says what changes, and links the ticket", async () => {
  const world = await withToken();
  const { stdout } = await world.ok("tickets preview 2 --provider linear");
  expect(stdout).toMatch(/^Would update the Linear ticket SEC-101/);
  expect(stdout).toContain(`${world.sandbox.url}/linear/SEC-101`);
  expect(stdout).toContain("only the description and the status");
});

test.each([
  ["1 --provider jira --collection 10000", "explicit", "10000"],
  ["1 --provider jira", "repository", "10001"],
  ["6 --provider jira", "source", "10002"],
  ["3 --provider jira", "default", "10000"],
  ["1 --provider linear --collection team_sec", "explicit", "team_sec"],
  ["1 --provider linear", "repository", "team_pay"],
  ["10 --provider linear", "source", "team_app"],
  ["3 --provider LINEAR", "default", "team_sec"],
])("%s is routed via %s", async (line, via, collection_id) => {
  const world = await withToken();
  expect((await world.ok(`tickets preview ${line} --json`)).json).toMatchObject([
    { destination: { via, collection_id } },
  ]);
});

test.each(["jira", "linear"])(
  "for every sample in %s, no value is dropped and no null is printed",
  async (provider) => {
    const world = await withToken();
    const leaves = (value) =>
      value && typeof value === "object" ? Object.values(value).flatMap(leaves) : [value];
    const spoken = { pending: "would be created", existing: "exists" };
    for (const id of world.acme.findings.keys()) {
      const { json } = await world.ok(`tickets preview ${id} --provider ${provider} --json`);
      const { stdout } = await world.ok(`tickets preview ${id} --provider ${provider}`);
      expect(stdout).not.toMatch(/null|undefined/);
      for (const line of leaves(json)
        .filter(Boolean)
        .flatMap((value) => String(value).split("\n")))
        expect(stdout).toContain(spoken[line] ?? line);
    }
  },
);

test("a literal answer passes through with fields and values that we have never seen", async () => {
  const world = await withToken();
  const preview = {
    mode: "merge",
    sprint: "S-12",
    existing_ticket: null,
    destination: { collection_id: "7", collection_name: null, via: "label", route_label: null },
    ticket: { title: "T", description: "D", labels: [], priority: null, story_points: 3 },
  };
  world.tap.on(/preview/, { json: preview });
  expect((await world.ok("tickets preview abc --provider jira --json")).json).toEqual([
    { ...preview, vulnerability_id: "abc" },
  ]);
  expect((await world.ok("tickets preview abc --provider jira")).stdout).toMatch(
    /Mode merge[\s\S]*Via +label[\s\S]*Sprint +S-12\n +Story points +3/,
  );
});

test("several findings are one table with totals, or cards with --details", async () => {
  const world = await withToken();
  expect(
    (await world.ok("tickets preview --all --provider jira", { terminal: 100 })).stdout,
  ).toMatchInlineSnapshot(`
    "ID             #   ACTION  DESTINATION           TITLE                                   STATUS
    vuln_c104e751  1   create  Payments              SQL injection in the invoice search
    vuln_5f3c6102  2   update  SEC-101               Orders of other customers can be read   in_progress
                                                     by id
    vuln_fd73dab3  3   create  Security              Stored XSS in reviews: <img src=x
                                                     onerror=alert(1)>
    vuln_d81a47c6  6   create  Application Security  A session signing key is committed to
                                                     the repository
    vuln_7651c177  7   create  Security              認証バイパス: the /ja/ admin pages
                                                     skip the sign-in check
    vuln_14893b28  8   create  Security              =HYPERLINK() formulas survive the
                                                     customer export
    vuln_b2c0b4d9  9   create  Security              No Strict-Transport-Security header
    vuln_50f82e8a  10  create  Application Security  lodash 4.17.20 allows command
                                                     injection through template
    vuln_ef2fa83b  11  create  Application Security  The avatar import fetches internal
                                                     addresses

    9 findings: 8 to create, 1 to update
      1 new in Payments (10001)
      4 new in Security (10000)
      3 new in Application Security (10002)
      New pentest group: Pentest of admin.acme.example, acme/storefront
    "
  `);
  expect(
    (await world.ok("tickets preview 1 2 --provider jira --details")).stdout.match(/^Would \w+/gm),
  ).toEqual(["Would create", "Would update"]);
});

test("one failing finding does not hide the others", async () => {
  const world = await withToken();
  const { code, json } = await world.run(
    `tickets preview ${world.id(3)} missing ${world.id(1)} --provider jira --json`,
  );
  expect(code).toBe(1);
  expect(json).toMatchObject([
    { vulnerability_id: world.id(3) },
    { vulnerability_id: "missing", error: { status: 404 } },
    { mode: "create" },
  ]);
  expect((await world.run("tickets preview gone missing --provider jira")).code).toBe(6);
});

test("a missing scope stops the batch at once", async () => {
  const world = await withToken({ findings: 200, scopes: ["vulnerabilities:read"] });
  expect((await world.run("tickets preview --all --provider jira")).code).toBe(5);
  expect(world.tap.seen(/preview/).length).toBeLessThanOrEqual(8);
});

test.each([
  ["--provider jira", "missing the findings"],
  ["--scan '' --provider jira", "--scan is empty"],
  ["--scan --all --provider jira", "--scan needs a value"],
  ["--provider jira --collection --json 1 2", "--collection needs a value"],
  ["'' --provider jira", "<finding> is empty"],
  ["1 --all --provider jira", "not both"],
  ["--scan a --scan b --provider jira", "takes one value"],
  ["- --token-file - --provider jira", "cannot both come from stdin"],
])("`tickets preview %s` is exit 2", async (line, words) => {
  const world = await withToken();
  expect(await world.run(`tickets preview ${line}`, { stdin: world.token })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
  expect(world.tap.requests).toEqual([]);
});
