import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { actThenDrop, rewrite } from "../../support/servers.ts";
import { signedIn, withToken } from "../../support/world.ts";

const PUSH = /\/push$/;
const outcomes = ({ json }) => json.map(({ outcome }) => outcome);
const ticketOf = (world, id) => world.acme.tickets.get(`jira/${id}`);

test("over 100 matches are each filed once, into one group, and a second run creates none", async () => {
  const world = await withToken({ findings: 400 });
  const line = `tickets push --scan ${world.acme.scans[0].id} --min-severity high --provider jira --yes --json`;
  const { json } = await world.ok(line);
  expect(json.length).toBeGreaterThan(100);
  expect(json).toEqual(
    json.map(({ vulnerability_id: id }) => ({
      vulnerability_id: id,
      title: world.acme.findings.get(id).title,
      display_number: world.acme.findings.get(id).display_number,
      outcome: "created",
      ticket_url: ticketOf(world, id).url,
    })),
  );
  expect([world.tap.seen(PUSH).length, world.acme.groups.length]).toEqual([json.length, 1]);

  expect(new Set(outcomes(await world.ok(line)))).toEqual(new Set(["updated"]));
  expect(world.acme.tickets.size).toBe(json.length);
});

test("piped ids are filed once, with one group each for two pentests of the same name", async () => {
  const world = await withToken({ findings: 130 });
  for (const scan of world.acme.scans) scan.title = "Nightly";
  const { stdout: stdin } = await world.ok("vulns list --all --status open --jq .[].id");
  expect(outcomes(await world.ok("tickets push - --provider jira --yes --json", { stdin }))).toEqual(
    Array(130).fill("created"),
  );
  expect(
    outcomes(await world.ok("tickets push - --provider jira --yes --json --only create", { stdin })),
  ).toEqual(Array(130).fill("skipped"));
  expect([world.tap.seen(PUSH).length, world.acme.tickets.size, world.acme.groups.length]).toEqual([
    130, 130, 2,
  ]);
});

test.each([1, 2])(
  "with a tenth of the requests failing (seed %i), 500 findings end as 500 tickets, and no report is untrue",
  async (seed) => {
    const world = await withToken({ findings: 500, failRate: 0.1, seed });
    world.env.PENTESTCTL_BASE_URL = world.sandbox.url;
    const codes = [];
    while (codes.at(-1) !== 0 && codes.length < 15) {
      const before = new Set(world.acme.tickets.keys());
      const result = await world.run("tickets push --all --provider jira --only create --yes --json");
      codes.push(result.code);
      // Whatever is still on its way lands now, so that "failed" and "skipped" are judged by the final state.
      world.clock.advance(60_000);
      await world.run("whoami");
      for (const { vulnerability_id: id, outcome, ticket_url } of result.stdout ? result.json : []) {
        const isNew = !!ticketOf(world, id) && !before.has(`jira/${id}`);
        if (outcome !== "unknown") expect([id, isNew]).toEqual([id, outcome === "created"]);
        if (ticket_url) expect(ticket_url).toBe(ticketOf(world, id).url);
      }
    }
    expect([codes[0], codes.at(-1), world.acme.tickets.size]).toEqual([8, 0, 500]);
    expect(world.acme.groups.map(({ scan_id }) => scan_id).sort()).toEqual(
      world.acme.scans.map(({ id }) => id).sort(),
    );
    expect([...world.acme.tickets.values()].filter(({ updates }) => updates > 0)).toEqual([]);
  },
);

test("a finding named twice, by id and by number, is pushed once", async () => {
  const world = await withToken();
  expect(
    outcomes(await world.ok(`tickets push ${world.id(1)} 1 #1 ${world.id(1)} --provider jira --yes --json`)),
  ).toEqual(["created"]);
  expect(world.tap.seen(PUSH)).toHaveLength(1);
});

test("a lost answer is proved by the preview for a create, and is unknown for an update", async () => {
  const world = await withToken();
  world.tap.on(PUSH, actThenDrop);
  const result = await world.run("tickets push 1 2 --provider jira --yes --json");
  expect([result.code, outcomes(result), world.tap.seen(PUSH).length]).toEqual([
    8,
    ["created", "unknown"],
    2,
  ]);
  expect(result.error.fix).toContain("--only create");
});

test("while a group's first push is in doubt its others are held back; after a refusal the next one leads", async () => {
  const world = await withToken();
  const line = `tickets push ${[6, 7, 8].map(world.id).join(" ")} --provider jira --yes --json`;
  world.tap.on(PUSH, "drop", 1);
  expect(outcomes(await world.run(line))).toEqual(["unknown", "skipped", "skipped"]);
  world.tap.on(PUSH, { status: 400, json: { detail: "Jira refused it" } }, 1);
  const second = await world.run(line);
  expect([second.code, outcomes(second)]).toEqual([1, ["failed", "created", "created"]]);
  expect(world.acme.groups.filter(({ scan_id }) => scan_id === world.finding(6).scan_id)).toHaveLength(1);
});

test("a finding whose preview fails, or has a mode that we have never seen, is not pushed", async () => {
  const world = await withToken();
  world.tap.on(new RegExp(`${world.id(1)}/preview`), { status: 502, json: {} });
  world.tap.on(
    new RegExp(`${world.id(2)}/preview`),
    rewrite((preview) => ({ ...preview, mode: "delete" })),
  );
  const result = await world.run(
    `tickets push ${[1, 2, 3].map(world.id).join(" ")} --provider jira --yes --json`,
  );
  expect([result.code, outcomes(result), world.tap.seen(PUSH).length]).toEqual([
    1,
    ["failed", "failed", "created"],
    1,
  ]);
});

test.each([{ json: {} }, { status: 204 }])(
  "the answer %j to a push will do, and the link comes from the preview",
  async (answer) => {
    const world = await withToken();
    world.tap.on(PUSH, async ({ pass }) => (await pass()) && answer);
    expect((await world.ok("tickets push 1 --provider jira --yes")).rows[0].slice(1, 3)).toEqual([
      "created",
      ticketOf(world, world.id(1)).url,
    ]);
  },
);

test("a push that is accepted and lands later is waited for, and one that never lands is unknown", async () => {
  const world = await withToken();
  world.tap.on(PUSH, ({ pass }) => world.clock.after(500, pass) && { status: 202, json: {} });
  world.tap.on(/preview/, () => new Promise((resolve) => setTimeout(resolve, 40)));
  expect(outcomes(await world.ok("tickets push 6 7 8 --provider jira --yes --json"))).toEqual(
    Array(3).fill("created"),
  );
  expect(world.acme.groups.filter(({ scan_id }) => scan_id === world.finding(6).scan_id)).toHaveLength(1);
  world.tap.on(PUSH, { json: { success: false } });
  expect(outcomes(await world.run("tickets push 1 --provider jira --yes --json"))).toEqual(["unknown"]);
});

test.each([408, 303])(
  "after a %i a push is not repeated, and a failing --jq does not hide that it is unknown",
  async (status) => {
    const world = await withToken();
    world.tap.on(PUSH, { status, json: {} });
    expect(await world.run("tickets push 1 --provider jira --yes --jq .outcome")).toMatchObject({
      code: 8,
      json: [{ outcome: "unknown" }],
    });
    expect(world.tap.seen(PUSH)).toHaveLength(1);
  },
);

test("an HTML page with status 200 is no proof of a push", async () => {
  const world = await withToken();
  world.tap.on(PUSH, { body: "<html>Welcome to the guest network</html>" });
  expect(outcomes(await world.run("tickets push 1 --provider jira --yes --json"))).toEqual(["unknown"]);
});

test("an empty selection says so, and a scan that does not exist is not an empty one", async () => {
  const world = await withToken({ findings: 0 });
  const push = (scan) => world.run(`tickets push --scan ${scan} --provider jira --yes`);
  expect(await push(world.acme.scans[0].id)).toEqual({
    code: 0,
    stdout: "",
    stderr: "No findings are selected.\n",
  });
  expect((await push("mistyped")).code).toBe(6);
});

test("nothing is pushed without consent, or in a dry run", async () => {
  const world = await withToken();
  expect(await world.run("tickets push --all --provider jira")).toMatchObject(refused("add --yes"));
  const dry = await world.ok("tickets push --all --provider jira --dry-run");
  expect(dry).toEqual(await world.ok("tickets preview --all --provider jira"));
  const asked = world.start("tickets push --all --provider jira", { terminal: 100, keys: true });
  await asked.answer("Push 9 findings to Jira?", "\r");
  expect(await asked.done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("8 to create, 1 to update"),
  });
  expect(world.tap.seen(PUSH)).toEqual([]);
});

test("a ticket that somebody filed while the question waited is not reported as ours", async () => {
  const world = await withToken();
  const asked = world.start("tickets push 1 --provider jira --json", { terminal: 100, keys: true });
  await asked.answer("Push 1 finding", "");
  await world.ok("tickets push 1 --provider jira --yes");
  world.clock.advance(60_000);
  await asked.answer("Push 1 finding", "y\r");
  expect(outcomes(await asked.done)).toEqual(["skipped"]);
});

test("Ctrl-C starts nothing new and reports what was done", async () => {
  const world = await withToken({ findings: 60 });
  world.tap.on(PUSH, () => void (world.tap.seen(PUSH).length === 5 && push.interrupt()));
  const push = world.start("tickets push --all --provider jira --yes --json");
  const result = await push.done;
  const created = result.json.filter(({ outcome, ticket_url }) => outcome === "created" && ticket_url);
  expect([result.code, created.length, new Set(outcomes(result))]).toEqual([
    130,
    world.acme.tickets.size,
    new Set(["created", "skipped"]),
  ]);
  expect(created.length).toBeLessThan(15);
});

test("when another terminal switches workspace, every request keeps the first, and the run lists what was done", async () => {
  const world = await signedIn({ findings: 60 });
  const { platform } = world.sandbox;
  world.tap.on(
    PUSH,
    () =>
      void (
        world.acme.tickets.size >= 5 &&
        Object.assign(platform.tokens.at(-1).meta, { workspace: platform.workspaces[1] })
      ),
  );
  const result = await world.run("tickets push --all --provider jira --yes --json");
  expect(result).toMatchObject({
    code: 4,
    error: { message: expect.stringMatching(/Acme \(org_acme\).*Globex \(org_globex\)/) },
  });
  expect(outcomes(result).filter((outcome) => outcome === "created")).toHaveLength(world.acme.tickets.size);
  expect(new Set(world.tap.requests.map(({ headers }) => headers["x-service-workspace"]))).toEqual(
    new Set(["org_acme"]),
  );
});

test("the Markdown of a push is a summary with links, and a closed stdout does not hide a failure", async () => {
  const world = await withToken();
  const { stdout } = await world.ok("tickets push 1 3 --provider jira --yes --format markdown");
  expect(stdout.replaceAll(world.sandbox.url, "URL")).toMatchInlineSnapshot(`
    "### Tickets pushed to Jira

    - 2 findings: 2 created

    | ID | \\# | Outcome | Ticket | Title | Note |
    | --- | --- | --- | --- | --- | --- |
    | vuln_c104e751 | 1 | created | <URL/jira/PAY-101> | SQL injection in the invoice search |  |
    | vuln_fd73dab3 | 3 | created | <URL/jira/SEC-103> | Stored XSS in reviews: &lt;img src=x onerror=alert(1)&gt; |  |

    "
  `);
  expect(
    (await world.run("tickets push 1 missing --provider jira --yes", { stdoutFails: "EPIPE" })).code,
  ).toBe(1);
});

test("--collection files a ticket there, against its route", async () => {
  const world = await withToken();
  await world.ok("tickets push 1 --provider jira --collection 10000 --yes");
  expect(world.tap.seen(PUSH).map(({ json }) => json())).toEqual([
    { provider: "jira", collection_id: "10000" },
  ]);
});
