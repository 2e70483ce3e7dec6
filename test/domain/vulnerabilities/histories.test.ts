import fc from "fast-check";
import { expect, test } from "vitest";
import { SAMPLES } from "../../../src/sandbox/samples/findings.ts";
import { reporterFor, worsened } from "../../../src/sandbox/simulation/flaws.ts";
import { addScan } from "../../../src/sandbox/simulation/records.ts";
import { DAY, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { openTriage } from "../../support/triage.ts";

// Plays random histories, and holds the commands to each other and to the flaws that are really there.

const SEVERITIES = ["critical", "high", "medium", "low"];
const rankOf = ({ severity }) => SEVERITIES.indexOf(severity);

const EVENTS =
  "scan scan scan scan miss reword reword reword raise fix fix dismiss snooze wait return return second second push push sync".split(
    " ",
  );
const history = fc.array(fc.record({ event: fc.constantFrom(...EVENTS), pick: fc.nat(11) }), {
  minLength: 8,
  maxLength: 28,
  size: "max",
});

/** One asset's true flaws, and what has been decided about each. A finding's evidence names its flaw. */
class Truth {
  flaws = [];
  titles = 0;

  constructor(world, asset) {
    Object.assign(this, { world, asset });
    for (const [place, severity] of ["low", "high", "medium"].entries()) this.add(place, severity);
  }

  add(place, severity) {
    const where =
      "domain" in this.asset
        ? { request: ["GET", `/${place}`] }
        : { request: undefined, code_file: `${place}.js` };
    const key = `flaw ${this.flaws.length}`;
    const sample = {
      ...SAMPLES.ssrf,
      ...where,
      severity,
      cvss: 1,
      title: `Title ${this.titles++}`,
      evidence: key,
    };
    this.flaws.push({ key, place, sample, isThere: true, reports: [], decisions: [] });
  }

  flawOf = (id) =>
    this.flaws.find(({ key }) => key === this.world.acme.findings.get(id).meta.detail.evidence);

  scan(missed) {
    const { sandbox, acme, clock } = this.world;
    clock.advance(DAY);
    this.lastScan = addScan(acme, [this.asset], {
      status: "completed",
      completed_at: sandbox.platform.iso(),
    });
    const report = reporterFor(acme, this.lastScan, this.asset);
    for (const flaw of this.flaws.filter((one) => one.isThere && one !== missed)) {
      flaw.reports.push({ id: report(flaw.sample).id, at: clock.now(), severity: flaw.sample.severity });
    }
  }

  /** On its newest finding, or on an older one. */
  async decide(flaw, pick, status, until) {
    const report = flaw.reports.at(pick < 8 ? -1 : 0);
    if (!report) return;
    const { severity } = this.world.acme.findings.get(report.id);
    await this.world.set(report, `--status ${status}${until ? ` --until ${until / DAY}d` : ""}`);
    const at = this.world.clock.now();
    flaw.decisions.push({ status, severity, at, until: until && at + until, reportedAt: report.at });
  }

  async play({ event, pick }) {
    // The first flaw never changes, so the second scan shows whether the platform reports anew.
    const flaw = this.flaws[1 + (pick % (this.flaws.length - 1))];
    this.world.clock.advance(60_000);
    if (event === "scan" || event === "miss") this.scan(event === "miss" && flaw);
    if (event === "reword") flaw.sample = { ...flaw.sample, title: `Title ${this.titles++}` };
    if (event === "raise") flaw.sample = worsened(flaw.sample);
    if (event === "fix" || event === "return") flaw.isThere = event === "return";
    if (event === "fix") await this.decide(flaw, pick, "fixed");
    if (event === "dismiss") await this.decide(flaw, pick, "not_affected");
    if (event === "snooze") await this.decide(flaw, pick, "snoozed", 3 * DAY);
    if (event === "wait") this.world.clock.advance(2 * DAY);
    if (event === "second") this.add(flaw.place, SEVERITIES[pick % 4]);
    if (event === "push" || event === "sync")
      await this.world.ok(`tickets ${event} --all --provider jira --yes`);
  }

  /** Whether somebody has decided on it, as its last report has it. */
  isDecided({ reports, decisions }) {
    const last = reports.at(-1);
    const holds = ({ status, severity, at, until = Infinity }) =>
      status === "fixed"
        ? at > last.at
        : until > this.world.clock.now() && rankOf({ severity }) <= rankOf(last);
    return decisions.some(holds);
  }

  /** The one doubt: a fix of the same kind and place, in a later scan that did not report this flaw. */
  isInDoubt(flaw) {
    const isLaterFix = ({ status, reportedAt }) => status === "fixed" && reportedAt > flaw.reports.at(-1).at;
    return this.flaws.some(
      (other) => other !== flaw && other.place === flaw.place && other.decisions.some(isLaterFix),
    );
  }
}

async function holdTo(truth, seen) {
  const { world, flaws, lastScan } = truth;
  const json = async (line) => (await world.run(`${line} --json`)).json;
  const open = await json("vulns list --current");
  const stats = await json("vulns stats");
  const counts = SEVERITIES.map((severity) => [
    severity,
    open.filter((one) => one.severity === severity).length,
  ]);
  expect([stats.total, stats.by_severity]).toEqual([open.length, Object.fromEntries(counts)]);
  const figures = { total: stats.total, by_severity: stats.by_severity };
  expect((await json("status")).open).toEqual(figures);
  expect(await json(`vulns report --no-tickets --output ${world.file("r.md")}`)).toMatchObject(figures);
  expect(stats.trend.at(-1).open).toBe(stats.total);

  for (const [gate, failOn] of [
    ["vulns check", "low"],
    ["vulns check", "high"],
    [`scans wait ${lastScan.id}`, "medium"],
  ]) {
    const { passed, findings } = await json(`${gate} --fail-on ${failOn}`);
    const reaches = (one) => rankOf(one) <= rankOf({ severity: failOn });
    expect(passed, gate).toBe(!open.some(reaches));
    // In a repository a gate does not read the milder findings, so it may group the others of one file otherwise.
    if (failOn === "low" || "domain" in truth.asset || flaws.length === 3)
      expect(findings.length, gate).toBe(open.filter(reaches).length);
    const blocked = findings.flatMap(({ vulnerability }) => vulnerability.finding_ids);
    const undecided = flaws.filter(
      (flaw) => flaw.reports.length > 0 && !truth.isDecided(flaw) && !truth.isInDoubt(flaw),
    );
    for (const { key, reports } of undecided.filter(({ reports }) => reaches(reports.at(-1))))
      expect(blocked, `${gate}: ${key}`).toContain(reports.at(-1).id);
  }

  const planned = await json("tickets push --all --provider jira --yes");
  expect(planned.length).toBe(open.length);
  const isLive = (id) =>
    world.acme.tickets.has(`jira/${id}`) &&
    !/fixed|ignored|not_affected/.test(world.acme.findings.get(id).status);
  for (const { id, vulnerability } of open) {
    // A dismissed record that a scan has raised can have no ticket but its own.
    const live = vulnerability.finding_ids.filter(
      (one) => isLive(one) || (one === id && world.acme.tickets.has(`jira/${id}`)),
    );
    expect(live, `the live tickets of ${vulnerability.finding_ids}`).toHaveLength(1);
  }
  // Without a second flaw at any place, each vulnerability is exactly one true flaw.
  for (const { vulnerability } of flaws.length === 3 ? open : []) {
    const { reports } = truth.flawOf(vulnerability.finding_ids[0]);
    expect(vulnerability.finding_ids).toEqual([...new Set(ids(reports))]);
  }

  // Whatever the history, one decision in triage resolves a vulnerability, and its undo opens it again.
  const screen = await openTriage(world);
  world.clock.advance(60_000);
  await screen.press(
    " ".repeat(open.length) + ["f", "daWhy\r", "s\r\r"][world.acme.findings.size % 3],
    /^0 open/,
  );
  await screen.saved();
  expect(await json("vulns list --current")).toEqual([]);
  world.clock.advance(60_000);
  expect((await screen.quit("uq")).code).toBe(0);
  expect(ids(await json("vulns list --current")).sort()).toEqual(ids(open).sort());

  for (const status of Object.keys(stats.by_status)) seen.add(status);
  for (const { likeness } of open) seen.add(likeness);
}

const CASES = PLATFORMS.flatMap((platform) => ["domains", "repositories"].map((kind) => [kind, ...platform]));

test.each(CASES)(
  "status, figures, report, gate, tickets and triage agree for %s, on a platform that %s",
  async (kind, _, quirks) => {
    const world = await releases({ quirks });
    world.acme.groupsByPentest = false;
    const seen = new Set();
    await fc.assert(
      fc.asyncProperty(history, async (events) => {
        for (const records of [world.acme.findings, world.acme.tickets]) records.clear();
        world.acme.scans.length = world.tap.requests.length = 0;
        const truth = new Truth(world, world.acme[kind][0]);
        for (const event of [{ event: "scan", pick: 0 }, { event: "scan", pick: 0 }, ...events])
          await truth.play(event);
        await holdTo(truth, seen);
      }),
      { numRuns: Number(process.env.HISTORIES ?? 30) },
    );
    // The histories must not be too tame to tell anything.
    expect([...seen]).toEqual(
      expect.arrayContaining([
        "fixed",
        "not_affected",
        "snoozed",
        quirks.length > 0 ? "reopened" : "returned",
      ]),
    );
  },
);
