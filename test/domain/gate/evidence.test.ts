import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { releases } from "../../support/releases.ts";
import { onePage, rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

const SEVERITIES = ["critical", "high", "medium", "low"];
const SUPPLY_CHAIN = "scans start --repo acme/storefront --focus sandbox:supply-chain";
const row = (id, severity, status = "open", more = {}) => ({ id, severity, status, ...more });

/** A platform that answers literally with this scan and these lists. The scan's assets are the sandbox's. */
async function showing(record, options) {
  const world = await withToken(options);
  const { id, domain_ids, repository_ids } = world.acme.scans[0];
  world.show = ({ rows = [], dependencies = [], ...fields }) => {
    world.tap.rules.length = 0;
    world.tap.on(/^GET \/scans\//, {
      json: { id, status: "completed", domain_ids, repository_ids, ...fields },
    });
    world.tap.on(/^GET \/vulnerabilities\?/, ({ query }) =>
      onePage(query.get("finding_type") ? dependencies : rows),
    );
  };
  world.show(record);
  world.gate = (flags = "", failOn = "high") => world.run(`scans wait ${id} --fail-on ${failOn} ${flags}`);
  return world;
}

describe("the list must account for the scan's counts", () => {
  test.each([
    ["three critical and an empty list", { findings: { total: 3, critical: 3 } }],
    ["counts without a total", { findings: { high: 1 } }],
    ["counts as text", { findings: { total: "1", Critical: "1" } }],
    ["a total alone", { findings: { total: 2 }, rows: [row("a", "low")] }],
    ["a bare number", { findings: 2 }],
    ["a severity that is new", { findings: { catastrophic: 1 } }],
    [
      "a high one in place of a critical",
      { findings: { total: 1, critical: 1 }, rows: [row("a", "high", "fixed")] },
    ],
    [
      "a downgraded one that is counted as low already",
      {
        findings: { total: 2, critical: 1, low: 1 },
        rows: [row("a", "low", "open", { original_severity: "critical" })],
      },
    ],
  ])("%s is exit 7, with no verdict", async (_, record) => {
    expect(await (await showing(record)).gate("--json")).toMatchObject({
      code: 7,
      stdout: "",
      error: { code: "list_incomplete" },
    });
  });

  test.each([
    ["low", [row("d", "low")]],
    ["resolved, in a live test,", [row("d", "critical", "fixed")]],
    ["resolved, beside others", [row("d", "critical", "fixed"), row("e", "low")]],
  ])("a dependency finding that is %s does not stand for a critical one", async (_, dependencies) => {
    const world = await showing({ findings: { total: 1, critical: 1 }, dependencies });
    expect((await world.gate()).code).toBe(7);
  });

  test("a finding's original severity counts too, and a shortfall below the threshold is one", async () => {
    const world = await showing({
      findings: { total: 1, critical: 1 },
      rows: [row("a", "low", "open", { original_severity: "critical" })],
    });
    expect((await world.gate()).code).toBe(0);
    world.show({ findings: { total: 2, low: 2 }, rows: [row("a", "low")] });
    expect((await world.gate()).code).toBe(7);
  });

  test("a sandbox that counts by the original severity passes once all is downgraded", async () => {
    const world = await withToken({ quirks: ["original-counts"] });
    await world.ok("vulns update 1 2 3 --severity low --reason VPN");
    await world.ok(`scans wait ${world.acme.scans[0].id} --fail-on high`);
  });

  test("after buying the scan a shortfall is exit 1, so that nobody buys another", async () => {
    const world = await releases();
    const line = `${SUPPLY_CHAIN} --fail-on high --no-include-dependencies`;
    expect(await world.run(line)).toMatchObject({ code: 1, fix: expect.stringContaining("scans wait") });
  });
});

describe("a supply-chain scan", () => {
  test("is gated on its findings, and never passes without them", async () => {
    const world = await releases();
    const { code, json } = await world.run(`${SUPPLY_CHAIN} --fail-on high --json`);
    expect([code, json.findings]).toMatchObject([3, [{ finding_type: "dependency" }]]);
    const gate = `scans wait ${json.scan.id} --fail-on high`;
    expect(await world.run(`${gate} --no-include-dependencies`)).toMatchObject({
      code: 7,
      stderr: expect.stringContaining("has only dependency findings"),
    });
    await world.set(json.findings[0], "--status fixed");
    await world.ok(gate);
  });

  test("is exit 5 for a default service key, before anything is bought", async () => {
    const world = await releases();
    const { id } = (await world.ok(`${SUPPLY_CHAIN} --wait --json`)).json;
    world.useToken(world.sandbox.tokens.service.meta.secret);
    for (const gate of [
      `scans wait ${id}`,
      `vulns check --scan ${id}`,
      SUPPLY_CHAIN,
      `scans rerun ${id} --yes`,
    ]) {
      expect(await world.run(`${gate} --fail-on high --json`), gate).toMatchObject({
        code: 5,
        error: { required_scope: "dependencies:read" },
      });
    }
    expect(world.acme.scans.length).toBe(1);
  });

  test.each(["domains", "repositories"])(
    "is not what a pentest of %s with such a title is taken for",
    async (kind) => {
      const world = await releases();
      const [asset] = world.acme[kind];
      world.scanWith([], { asset });
      world.scanWith([{}], { asset, title: "Supply chain portal, weekly" });
      expect(
        (
          await world.run(
            `vulns check --scan latest --${kind === "domains" ? "domain" : "repo"} ${asset.id} --fail-on high`,
          )
        ).code,
      ).toBe(3);
    },
  );

  test.each([
    ["its title", {}],
    ["its counts", { title: "Nightly" }],
  ])("is not the latest scan, by %s", async (_, fields) => {
    const world = await releases();
    const { id } = world.scanWith([{}], { asset: world.acme.repositories[1] });
    await world.ok(`${SUPPLY_CHAIN} --wait`);
    Object.assign(
      world.acme.scans.find((scan) => scan.id !== id),
      fields,
    );
    expect(
      (await world.ok(`scans baseline latest --repo acme/storefront --output ${world.file("b")} --json`)).json
        .scan_id,
    ).toBe(id);
  });
});

describe("a token that is limited to a business unit", () => {
  async function limited(scopes) {
    const world = await withToken({ quirks: ["whole-counts"] });
    const token = world.sandbox.tokens.business_unit;
    if (scopes) token.scopes = scopes;
    world.useToken(token.meta.secret);
    world.gate = (flags = "") => world.run(`scans wait ${world.acme.scans[0].id} --fail-on high ${flags}`);
    return world;
  }

  test("needs --allow-partial where the scan counts other units' findings, which never excuses a finding that it sees", async () => {
    const world = await limited();
    expect((await world.gate("--allow-partial")).code).toBe(3);
    world.finding(1).status = "fixed";
    expect(await world.gate()).toMatchObject({ code: 7, stderr: expect.stringContaining("--allow-partial") });
    expect(await world.gate("--allow-partial")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Let through by --allow-partial: the scan counts 4 findings"),
    });
  });

  test("can give --allow-partial to `scans start` too", async () => {
    const world = await limited(["scans:read", "scans:write", "vulnerabilities:read", "dependencies:read"]);
    world.tap.on(
      /^GET \/scans\//,
      rewrite((scan) => ({ ...scan, findings: { total: 2, critical: 2 } })),
    );
    const { id } = world.acme.repositories[0];
    const start = `scans start --repo ${id} --focus sandbox:clean --fail-on critical --no-include-earlier`;
    expect(await world.run(start)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--allow-partial"),
    });
    expect((await world.ok(`${start} --allow-partial`)).stderr).toContain("Let through");
  });

  test("gates a supply-chain scan on its own findings", async () => {
    const world = await limited();
    const start = `${SUPPLY_CHAIN} --repo acme/payments-api`;
    const { stdout: id } = await world.ok(`${start} --jq .scan_id`, {
      env: { PENTESTCTL_TOKEN: world.token },
    });
    expect((await world.run(`scans wait ${id} --fail-on high --no-include-earlier`)).code).toBe(3);
  });
});

test("a finding that is counted and not listed is exit 7, whatever has become of the scan's assets", async () => {
  const world = await showing({ findings: { total: 1, high: 1 } });
  for (const deleted of ["repositories", "domains"]) {
    world.acme[deleted] = [];
    expect((await world.gate()).code).toBe(7);
  }
});

describe("the gate fails on", () => {
  test.each([
    ["a finding that only the scan embeds", { vulnerabilities: [row("a", "critical")] }],
    [
      "one that the list calls fixed",
      { vulnerabilities: [row("a", "high")], rows: [row("a", "high", "fixed")] },
    ],
    ["one without an id", { vulnerabilities: [{ severity: "high" }] }],
    ["findings in place of counts", { findings: [row("a", "high")] }],
    [
      "a snooze that has ended",
      { rows: [row("a", "high", "snoozed", { snoozed_until: "2026-02-28T00:00:00Z" })] },
    ],
    ["a snooze without an end", { rows: [row("a", "high", "snoozed", { snoozed_until: null })] }],
    ["a snooze whose end is no date", { rows: [row("a", "high", "snoozed", { snoozed_until: "soon" })] }],
  ])("%s", async (_, record) => {
    expect(await (await showing(record)).gate("--json")).toMatchObject({ code: 3, json: { findings: [{}] } });
  });

  test("an ended snooze that only the finding's detail shows", async () => {
    const world = await withToken({ quirks: ["ended-snooze"] });
    world.tap.on(/^GET \/(scans\/|vulnerabilities\?)/, async ({ pass }) => ({
      body: (await pass()).body.replace(/"snoozed_until":[^,}]+/g, '"other":null'),
    }));
    const { json } = await world.run(`scans wait ${world.acme.scans[0].id} --fail-on medium --json`);
    expect(json.findings.map(({ id }) => id)).toContain(world.id(4));
  });

  test("a snoozed row without an end, whose record is refused", async () => {
    const world = await showing({ rows: [row("a", "high", "snoozed")] });
    world.tap.on(/^GET \/vulnerabilities\/a/, { status: 403, json: { detail: "No" } });
    expect((await world.gate()).code).toBe(3);
    expect((await world.run("vulns check --fail-on high")).code).toBe(3);
  });

  test("a finding that two lists tell of differently", async () => {
    const world = await showing({ rows: [row("a", "high")], dependencies: [row("a", "low")] });
    expect((await world.gate()).code).toBe(3);
  });
});

describe.each([
  ["more pages than rows", [row("a", "low")], { total_items: 1, total_pages: 3 }],
  ["a next page that has nothing", [row("a", "low")], { total_items: 1, has_next: true }],
  ["rows on no page", [row("a", "low")], { total_items: 1, total_pages: 0 }],
  ["pages without rows", [], { total_items: 0, total_pages: 2 }],
  ["another page than was asked for", [row("a", "low")], { total_items: 1, page: 2 }],
  ["a row twice", [row("a", "low"), row("a", "critical")], { total_items: 1 }],
])("a list with %s", (_, items, meta) => {
  test("is never whole for a gate, a selection or a listing", async () => {
    const world = await showing({});
    world.tap.on(/^GET \/vulnerabilities\?/, ({ query }) => ({
      json: { items: query.get("page") === "1" ? items : [], meta },
    }));
    expect((await world.gate()).code).toBe(7);
    expect((await world.run("tickets push --all --provider jira --yes")).code).toBe(7);
    expect((await world.run("vulns list --all")).stderr).toContain("rows may be missing");
  });
});

describe("--max-wait ends", () => {
  const PAUSE = { status: 429, headers: { "retry-after": "20" } };
  async function timed(plant, line = "scans wait scan_c104e751 --fail-on high --max-wait 3s", limit = 3000) {
    const world = await withToken();
    await plant(world);
    const start = world.clock.now();
    const { code } = await world.run(line);
    expect([code, world.clock.now() - start]).toEqual([7, limit]);
  }

  test("under a Retry-After on the scan", () => timed(({ tap }) => tap.on(/scans/, PAUSE)));
  test("under a Retry-After on the findings", () => timed(({ tap }) => tap.on(/vulnerabilities/, PAUSE)));
  test("with pages that never end", () =>
    timed(({ tap, clock }) =>
      tap.on(/vulnerabilities/, ({ query }) => {
        const page = Number(query.get("page"));
        if (page === 30) clock.advance(3000);
        // The last page only keeps a tool that runs on from hanging this test.
        const items = page < 500 ? [row(`f${page}`, "low")] : [];
        return { json: { items, meta: { total_items: 1e6, has_next: true } } };
      }),
    ));

  test("and so does the minute of `webhooks test --wait`", () =>
    timed(
      async ({ tap, ok }) => {
        await ok("webhooks create --url https://a.example --events '*'");
        tap.on(/\/test$/, () => void tap.on(/deliveries/, { status: 429, headers: { "retry-after": "50" } }));
      },
      "webhooks test wh_af9e3081 --wait",
      60_000,
    ));

  test("but 0s still looks once", async () => {
    expect((await (await showing({})).gate("--max-wait 0s")).code).toBe(0);
  });
});

test("nothing that shows an unresolved finding at the threshold ever passes, and a clean scan does", async () => {
  const world = await showing({});
  const severity = fc.constantFrom(...SEVERITIES);
  const finding = fc.record({
    severity,
    original_severity: fc.option(severity, { freq: 2 }),
    status: fc.constantFrom("open", "in_progress", "fixed", "ignored", "not_affected", "snoozed", "new_kind"),
    snoozed_until: fc.constantFrom(null, "2026-01-01T00:00:00Z", "2027-01-01T00:00:00Z"),
    isDependency: fc.boolean(),
    isListed: fc.constantFrom(true, true, true, false),
    isEmbedded: fc.boolean(),
  });
  const scenario = fc.record({
    drafts: fc.array(finding, { maxLength: 5 }),
    failOn: severity,
    withDependencies: fc.boolean(),
    byOriginal: fc.boolean(),
    hasTotal: fc.boolean(),
  });
  const codes = new Set();
  await fc.assert(
    fc.asyncProperty(scenario, async ({ drafts, failOn, withDependencies, byOriginal, hasTotal }) => {
      const all = drafts.map((draft, index) => ({ ...draft, id: `f${index}` }));
      const [ordinary, dependencies] = [false, true].map((is) =>
        all.filter((one) => one.isDependency === is),
      );
      const countedAs = (one) => (byOriginal && one.original_severity) || one.severity;
      const counts = SEVERITIES.map((level) => [
        level,
        ordinary.filter((one) => countedAs(one) === level).length,
      ]);
      world.show({
        findings: { ...(hasTotal && { total: ordinary.length }), ...Object.fromEntries(counts) },
        vulnerabilities: ordinary.filter((one) => one.isEmbedded),
        rows: ordinary.filter((one) => one.isListed),
        dependencies,
      });
      const { code } = await world.gate(withDependencies ? "" : "--no-include-dependencies", failOn);
      codes.add(code);

      const reaches = (level) => SEVERITIES.indexOf(level) <= SEVERITIES.indexOf(failOn);
      // These rows have no history, so a severity that was raised may have been raised after the decision.
      const wasRaised = (one) => SEVERITIES.indexOf(one.original_severity) > SEVERITIES.indexOf(one.severity);
      const isSetAside = ({ status, snoozed_until }) =>
        status === "snoozed" ? snoozed_until?.startsWith("2027") : /ignored|not_affected/.test(status);
      const isOpen = (one) => one.status !== "fixed" && (!isSetAside(one) || wasRaised(one));
      const shown = all.filter((one) =>
        one.isDependency ? withDependencies : one.isListed || one.isEmbedded,
      );
      const unlisted = ordinary.filter((one) => !one.isListed);
      if (shown.some((one) => reaches(one.severity) && isOpen(one))) expect(code).toBe(3);
      else if (unlisted.length === 0) expect(code).toBe(0);
      else if (unlisted.some((one) => reaches(countedAs(one)))) expect(code).toBe(7);
    }),
  );
  expect([...codes].sort()).toEqual([0, 3, 7]);
});
