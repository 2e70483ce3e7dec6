import { expect, test } from "vitest";
import { rewrite } from "../support/servers.ts";
import { signedIn, until, withToken } from "../support/world.ts";

const NARROW = { terminal: 80 };
const tooLong = (text) => text.split("\n").filter((line) => line.length > 80);

test("at 80 columns, findings keep their target and scans their counts", async () => {
  const world = await withToken();
  expect((await world.ok("vulns list", NARROW)).stdout).toMatchInlineSnapshot(`
    "#   SEVERITY  STATUS       TITLE                              TARGET
    11  high      open         The avatar import fetches          acme/storefront
                               internal addresses
    9   low       open         No Strict-Transport-Security       admin.acme.example
                               header
    8   medium    open         =HYPERLINK() formulas survive the  admin.acme.example
                               customer export
    7   high      open         認証バイパス: the /ja/ admin       admin.acme.example
                               pages skip the sign-in check
    6   critical  open         A session signing key is           acme/storefront
                               committed to the repository
    5   low       fixed        No Strict-Transport-Security       shop.acme.example
                               header
    4   medium    snoozed      Password reset codes can be        shop.acme.example
                               guessed without limit
    3   high      open         Stored XSS in reviews: <img src=x  shop.acme.example
                               onerror=alert(1)>
    2   high      in_progress  Orders of other customers can be   shop.acme.example
                               read by id
    1   critical  open         SQL injection in the invoice       acme/payments-api
                               search
    "
  `);
  expect((await world.ok("scans list", NARROW)).stdout).toMatchInlineSnapshot(`
    "ID             STATUS     TITLE                       FINDINGS
    scan_5f3c6102  completed  Pentest of                  1 critical, 1 high,
                              admin.acme.example,…        1 medium, 1 low
    scan_c104e751  completed  Pentest of                  1 critical, 2 high,
                              shop.acme.example,…         1 medium, 1 low
    "
  `);
});

test("where ids are UUIDs, the number stands for them", async () => {
  const world = await withToken();
  world.tap.on(
    /vulnerabilities/,
    rewrite(({ items }) => void items.map((item) => Object.assign(item, { id: crypto.randomUUID() }))),
  );
  expect((await world.ok("vulns list", NARROW)).stdout).toMatch(/^# +SEVERITY +STATUS +TITLE +TARGET\n/);
  expect((await world.ok("vulns list", { terminal: 140 })).stdout).toMatch(/^ID +# /);
});

test("an update row has its finding's number and title, and the released columns stay", async () => {
  const world = await withToken();
  const line = `tickets preview ${world.id(2)} 1 --provider jira`;
  const { title } = world.finding(2);
  expect((await world.ok(line, NARROW)).stdout).toMatch(
    /vuln_\w+ +2 +update +SEC-101 +Orders of other.*\n +\S.*\nvuln_\w+ +1 +create/,
  );
  expect((await world.ok(`${line} --json`)).json[0]).toMatchObject({ display_number: 2, title });
  const [row] = (await world.ok(line)).rows;
  expect([row[4], ...row.slice(9, 11)]).toEqual(["", "2", title]);

  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["integrations:read"]) };
  expect(
    (await world.ok(`tickets preview ${world.id(2)} --provider jira --json`, { env })).json[0].mode,
  ).toBe("update");
});

test("a person sees the names of a scan's assets, and a script or a token without assets:read their ids", async () => {
  const world = await withToken();
  const {
    id,
    domain_ids: [domain],
  } = world.acme.scans[0];
  expect((await world.ok(`scans get ${id}`, NARROW)).stdout).toMatch(
    /Domains +shop.acme.example\n +Repositories +acme\/payments-api\n/,
  );
  expect((await world.ok(`scans get ${id} --format tsv`)).rows[0]).toContain(domain);
  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["scans:read"]) };
  expect(await world.ok(`scans get ${id}`, { ...NARROW, env })).toMatchObject({
    stdout: expect.stringContaining(domain),
    stderr: "",
  });
});

test("sentences break between words at a terminal, never in a pipe, and a command stays whole", async () => {
  const world = await signedIn({ login: "--scope-profile read-only" });
  const gate = await world.run(`scans wait ${world.acme.scans[0].id} --fail-on high`, NARROW);
  const doctor = await world.run("doctor", NARROW);
  const typo = await world.run("webhooks", NARROW);
  // On a slow machine a spinner appears, whose frames replace each other.
  const shown = [gate, doctor, typo].map(({ stdout, stderr }) => stdout + stderr.replace(/.*\[\?2026l/g, ""));
  expect(tooLong(shown.join("")).filter((line) => / \S+ /.test(line.trim()))).toEqual([]);
  expect(typo.stderr).toMatch(/^error: .*,\n {7}\w/);

  const [narrow, piped] = [await world.run("tokens list", NARROW), await world.run("tokens list")];
  expect([narrow.fix, narrow.fix.length > 80]).toEqual([piped.fix, true]);
  expect((await world.run("webhooks")).stderr.split("\n")[0]).toMatch(/check, events$/);
});

test("the line that names the caller is short", async () => {
  const [account, token] = [await signedIn(), await withToken()];
  const line = "vulns update 1 --status fixed";
  expect((await account.ok(line)).stderr).toBe("Account default, workspace Acme\n");
  expect((await token.ok(line)).stderr).toBe(`PENTESTCTL_TOKEN at ${new URL(token.url).host}\n`);
});

test.each(["tsv", "csv", "markdown", "json"])(
  "a plan as %s still reads back as its findings",
  async (format) => {
    const world = await withToken();
    const { stdout } = await world.ok(
      `tickets preview 2 ${world.id(3)} 1 --provider jira --format ${format}`,
    );
    const { json } = await world.ok("tickets preview - --provider jira --json", { stdin: stdout });
    expect(json.map((item) => item.vulnerability_id)).toEqual([2, 3, 1].map(world.id));
  },
);

test("looking up those names does not outlast --max-wait", async () => {
  const world = await withToken();
  world.tap.on(/domains|repositories/, "handled");
  const wait = world.start(`scans wait ${world.acme.scans[0].id} --max-wait 1s`);
  await until(() => world.tap.seen(/domains/).length > 0);
  world.clock.advance(1000);
  expect(await wait.done).toMatchObject({ code: 0, stdout: expect.stringContaining("dom_") });
});
