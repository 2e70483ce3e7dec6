import type { Repository, Scan, Workspace } from "../model.ts";
import { SAMPLES } from "../samples/findings.ts";
import { records, stateFor } from "../store.ts";
import { tally } from "../views/tally.ts";

export const RATINGS = ["critical", "high", "medium", "low", "info", "unknown"] as const;

type Issue = { title: string; severity: (typeof RATINGS)[number]; fixed_version: string | null };

export type Component = (typeof COMPONENTS)[number];

export interface Snapshot {
  id: string;
  job_id: string;
  repository_id: string;
  created_at: string;
}

const MANIFESTS = { npm: "package-lock.json", pypi: "tools/requirements.txt" };

const PACKAGES: [keyof typeof MANIFESTS, name: string, version: string, "direct" | "transitive"][] = [
  ["npm", "express", "4.21.2", "direct"],
  ["npm", "lodash", "4.17.20", "direct"],
  ["npm", "minimist", "1.2.5", "transitive"],
  ["npm", "ms", "2.1.3", "transitive"],
  ["npm", "@made-up/colour-helpr", "0.0.3", "transitive"],
  ["pypi", "six", "1.16.0", "direct"],
];

const ISSUES: Record<string, [status: string, Issue]> = {
  lodash: ["vulnerable", { title: SAMPLES.dependency.title, severity: "high", fixed_version: "4.17.21" }],
  minimist: [
    "vulnerable",
    { title: "minimist 1.2.5 allows prototype pollution", severity: "critical", fixed_version: "1.2.6" },
  ],
  "@made-up/colour-helpr": [
    "suspicious",
    { title: "An install script downloads a program", severity: "unknown", fixed_version: null },
  ],
};

/** What every inventory holds. */
export const COMPONENTS = PACKAGES.map(([ecosystem, name, version, relationship], index) => {
  const [status, issue] = ISSUES[name] ?? ["ok"];
  const manifest_path = MANIFESTS[ecosystem];
  return {
    id: `component_${index + 1}`,
    name,
    version,
    ecosystem,
    relationship,
    status,
    manifest_path,
    meta: { issue },
  };
});

export const sampleSnapshotsOf = records<Snapshot>(({ repositories, platform }) =>
  repositories.map(({ id }, index) => ({
    id: `snapshot_${index + 1}`,
    job_id: `job_${index + 1}`,
    repository_id: id,
    created_at: platform.daysAgo(2),
  })),
);

export const supplyScansOf = ({ scans }: Workspace, { id }: Repository): Scan[] =>
  scans.filter(({ meta, repository_ids }) => meta.kind === "supply chain" && repository_ids.includes(id));

/** Oldest first. Each completed supply-chain scan adds one. */
export function snapshotsOf(workspace: Workspace, repository: Repository): Snapshot[] {
  const samples = sampleSnapshotsOf(workspace).filter((one) => one.repository_id === repository.id);
  const completed = supplyScansOf(workspace, repository).filter(({ status }) => status === "completed");
  return samples.concat(
    completed.map(({ id, created_at }) => ({
      id: id.replace("scan", "snapshot"),
      job_id: id,
      repository_id: repository.id,
      created_at,
    })),
  );
}

export const policyOf = stateFor((_: Repository) => ({
  enabled: true,
  pr_checks_enabled: false,
  mode: "monitor",
}));

export function tallyOf(components: Component[]) {
  const issues = components.flatMap(({ meta }) => meta.issue ?? []);
  const withStatus = (wanted: string): number => components.filter(({ status }) => status === wanted).length;
  return {
    component_count: components.length,
    finding_count: issues.length,
    malicious_count: withStatus("malicious"),
    suspicious_count: withStatus("suspicious"),
    vulnerable_count: withStatus("vulnerable"),
    severity_counts: tally(issues, ({ severity }) => severity, RATINGS),
  };
}

export function totalsOf(components: Component[]): object {
  const counts = tallyOf(components);
  return {
    components: counts.component_count,
    findings: counts.finding_count,
    open_issues: counts.finding_count,
    malicious: counts.malicious_count,
    suspicious: counts.suspicious_count,
    vulnerable: counts.vulnerable_count,
    ecosystems: tally(components, ({ ecosystem }) => ecosystem),
    severities: counts.severity_counts,
  };
}
