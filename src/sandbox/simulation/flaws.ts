import type { Finding, Flaw, Scan, Severity, Target, Workspace } from "../model.ts";
import { SAMPLES } from "../samples/findings.ts";
import { emitFindingCreated } from "./events.ts";
import { addFinding } from "./records.ts";
import { changeFinding, THE_PLATFORM } from "./triage.ts";

// What is wrong with an asset, how that changes from release to release, and how a scan reports it.

const USUAL = {
  domain: [SAMPLES.brokenAccess, SAMPLES.rateLimit, SAMPLES.hsts],
  repository: [SAMPLES.signingKey, SAMPLES.csvInjection, SAMPLES.dependency],
};

const WORSE: Record<Severity, Severity> = {
  low: "medium",
  medium: "high",
  high: "critical",
  critical: "critical",
};

export function flawsOf(workspace: Workspace, asset: Target): Flaw[] {
  return workspace.flaws.get(asset.id) ?? USUAL["domain" in asset ? "domain" : "repository"];
}

export const reworded = (flaw: Flaw): Flaw => ({ ...flaw, title: flaw.otherTitle, otherTitle: flaw.title });

export const worsened = (flaw: Flaw): Flaw => ({
  ...flaw,
  severity: WORSE[flaw.severity],
  cvss: Math.min(100, Math.round(flaw.cvss * 10) + 15) / 10,
});

/** What a release can do to an asset. Each change stays for all later scans. */
const CHANGES = {
  drift: (flaws) => flaws.map((flaw, index) => (index === 0 ? reworded(flaw) : flaw)),
  worse: (flaws) => flaws.map((flaw, index) => (index === 1 ? worsened(flaw) : flaw)),
  gone: (flaws) => flaws.slice(0, -1),
  new: (flaws) => [...flaws, { ...SAMPLES.ssrf, request: ["POST", `/api/v${flaws.length}/avatar/import`] }],
} satisfies Record<string, (flaws: Flaw[]) => Flaw[]>;

export type Change = keyof typeof CHANGES;

export const CHANGE_NAMES = Object.keys(CHANGES) as Change[];

export function changeAsset(workspace: Workspace, asset: Target, change: Change): void {
  workspace.flaws.set(asset.id, CHANGES[change](flawsOf(workspace, asset)));
}

/** What stays the same however a flaw is worded or rated. */
const identityOfFlaw = ({ cwe, request, evidence }: Flaw): string =>
  `${cwe} ${request?.[1] ?? null} ${evidence}`;
const identityOfFinding = ({ meta, endpoint }: Finding): string =>
  `${meta.detail.cwe} ${endpoint} ${meta.detail.evidence}`;

export function removeFlaw(workspace: Workspace, asset: Target, finding: Finding): void {
  const others = flawsOf(workspace, asset).filter(
    (flaw) => identityOfFlaw(flaw) !== identityOfFinding(finding),
  );
  workspace.flaws.set(asset.id, others);
}

/** Makes the function with which one scan reports the flaws of one asset. */
export function reporterFor(
  workspace: Workspace,
  scan: Scan,
  asset: Target,
): (flaw: Flaw, at?: string) => Finding {
  const earlier = workspace.platform.has("keeps-findings") ? [...workspace.findings.values()] : [];
  const kept = new Map(
    earlier.filter(({ meta }) => meta.asset?.id === asset.id).map((one) => [identityOfFinding(one), one]),
  );
  return (flaw, at = workspace.platform.iso()) => {
    const known = kept.get(identityOfFlaw(flaw));
    if (!known) {
      const finding = addFinding(workspace, flaw, asset, { scan_id: scan.id, created_at: at });
      emitFindingCreated(workspace, finding);
      return finding;
    }
    const status = known.status === "fixed" ? "open" : undefined;
    const rating = flaw.cvss > known.cvss && {
      severity: flaw.severity,
      severity_reason: "Rated anew by a scan",
    };
    Object.assign(known, { title: flaw.title, cvss: flaw.cvss });
    changeFinding(workspace, known, { status, ...rating }, THE_PLATFORM, at);
    return known;
  };
}
