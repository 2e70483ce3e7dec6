import type { Domain, Flaw, Workspace } from "../model.ts";
import { DAY_MS, USER_EMAIL } from "../platform.ts";
import { reporterFor, reworded, worsened } from "../simulation/flaws.ts";
import { finishedScan } from "../simulation/records.ts";
import { changeFinding } from "../simulation/triage.ts";
import { SAMPLES } from "./findings.ts";

const USUAL_COUNT = 20;
const { sqlInjection, brokenAccess, storedXss, ssrf, rateLimit, csvInjection, localeBypass, hsts } = SAMPLES;
const MIX: Flaw[] = [
  ...[brokenAccess, rateLimit, hsts, storedXss, csvInjection, sqlInjection],
  ...[hsts, rateLimit, ssrf, csvInjection, hsts, localeBypass, rateLimit],
];

/** A sample with an endpoint of its own. */
function nthFlaw(index: number): Flaw {
  const flaw = MIX[index % MIX.length] as Flaw;
  const [method, path] = flaw.request ?? ["GET", "/"];
  return { ...flaw, request: [method, `/s${index + 1}${path}`] };
}

/**
 * Weekly scans of one domain, the last of them a day old. From each to the next, one flaw in ten is worded
 * anew, one in twenty gets worse, one in ten is fixed, and as many are new.
 */
export function seedReleases(workspace: Workspace, domain: Domain, weeks: number): void {
  let made = 0;
  let flaws = Array.from({ length: workspace.platform.options.findings ?? USUAL_COUNT }, () =>
    nthFlaw(made++),
  );
  for (let week = 1; week <= weeks; week++) {
    const scan = finishedScan(workspace, [domain], (weeks - week) * 7 + 1);
    const report = reporterFor(workspace, scan, domain);
    const findings = flaws.map((flaw) => report(flaw, scan.completed_at ?? undefined));
    if (week === weeks) break;

    flaws = findings.map((finding, index) => {
      const flaw = flaws[index] as Flaw;
      const lot = (index * 7 + week * 3) % 20;
      if (lot >= 2) return lot < 4 ? reworded(flaw) : lot === 4 ? worsened(flaw) : flaw;
      const at = new Date(Date.parse(scan.created_at) + (2 + (index % 5)) * DAY_MS).toISOString();
      changeFinding(workspace, finding, { status: "fixed" }, USER_EMAIL, at);
      return nthFlaw(made++);
    });
  }
  workspace.flaws.set(domain.id, flaws);
}
