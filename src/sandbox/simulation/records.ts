import type { AnyAsset, Domain, Finding, Flaw, Repository, Scan, Target, Workspace } from "../model.ts";
import { DAY_MS, type Platform } from "../platform.ts";

// Adding workspaces and their records, for the seed and for the routes alike.

export const INSTALLATION_ID = 4242;

export const nameOf = (asset: Target): string => ("domain" in asset ? asset.domain : asset.full_name);

export function addWorkspace(
  platform: Platform,
  fields: Pick<Workspace, "id" | "name" | "role" | "plan" | "providers" | "groupsByPentest">,
): Workspace {
  const empty = {
    domains: [],
    repositories: [],
    scans: [],
    findings: new Map(),
    flaws: new Map(),
    tickets: new Map(),
    groups: [],
    webhooks: [],
  };
  const workspace: Workspace = { platform, ...fields, ...empty, credits: fields.plan === "free" ? 1 : 1000 };
  platform.workspaces.push(workspace);
  return workspace;
}

export function addDomain(
  workspace: Workspace,
  { context = null, ...fields }: Pick<Domain, "domain"> & Partial<Domain>,
): Domain {
  const defaults = {
    asset_type: "web_app",
    verified: true,
    tags: [],
    business_unit: null,
    last_scan_at: null,
  };
  const domain = { id: workspace.platform.id("dom"), ...defaults, ...fields, context };
  workspace.domains.push(domain);
  return domain;
}

export function addRepository(
  workspace: Workspace,
  { installation_id = INSTALLATION_ID, ...fields }: Pick<Repository, "full_name"> & Partial<Repository>,
): Repository {
  const defaults = { provider: "github", tags: [], business_unit: null, last_scan_at: null };
  const switches = {
    pr_review_enabled: true,
    pr_review_approvals_enabled: false,
    pr_review_non_blocking: false,
    pr_review_on_push: true,
  };
  const repository = {
    id: workspace.platform.id("repo"),
    ...defaults,
    ...fields,
    installation_id,
    ...switches,
  };
  workspace.repositories.push(repository);
  return repository;
}

export function addScan(workspace: Workspace, assets: AnyAsset[], fields: Partial<Scan> = {}): Scan {
  const domain_ids = assets.filter((asset) => "domain" in asset).map(({ id }) => id);
  const { engagement_type = domain_ids.length > 0 ? "live_test" : "code_review" } = fields;
  const scan: Scan = {
    id: workspace.platform.id("scan"),
    title: `Pentest of ${assets.map(nameOf).join(", ")}`,
    status: "pending",
    scan_type: engagement_type,
    domain_ids,
    repository_ids: assets.filter((asset) => "full_name" in asset).map(({ id }) => id),
    schedule_id: null,
    duration: null,
    created_at: workspace.platform.iso(),
    completed_at: null,
    engagement_type,
    meta: { kind: "pentest", loginFailed: false },
    ...fields,
  };
  workspace.scans.push(scan);
  for (const asset of assets) asset.last_scan_at = scan.created_at;
  return scan;
}

export function finishedScan(workspace: Workspace, assets: AnyAsset[], daysAgo: number): Scan {
  const duration = 4200;
  const created_at = workspace.platform.daysAgo(daysAgo);
  const completed_at = workspace.platform.iso(-daysAgo * DAY_MS + duration * 1000);
  return addScan(workspace, assets, { status: "completed", created_at, completed_at, duration });
}

export const allAssets = ({ domains, repositories }: Workspace): AnyAsset[] => [...domains, ...repositories];

/** The assets that a scan, or any other record, names. */
export function assetsOf(
  workspace: Workspace,
  { domain_ids, repository_ids }: { domain_ids?: unknown; repository_ids?: unknown },
): AnyAsset[] {
  const ids = [domain_ids, repository_ids].flat();
  return allAssets(workspace).filter(({ id }) => ids.includes(id));
}

/** The targets that are still assets of the workspace. Uploads, internal hosts and deleted assets are left out. */
export function registered(workspace: Workspace, targets: (Target | null)[]): AnyAsset[] {
  return allAssets(workspace).filter((asset) => targets.includes(asset));
}

export const isActive = ({ status }: Finding): boolean => ["open", "in_progress", "snoozed"].includes(status);

export const isDependency = ({ finding_type }: Finding): boolean => finding_type === "dependency";

export const isRetesting = ({ meta }: Finding): boolean => meta.retest?.completed_at === null;

function targetOf(platform: Platform, asset: Target): string | null {
  if (!("contents" in asset)) return nameOf(asset);
  if (platform.has("upload-no-target")) return null;
  return platform.has("upload-same-target") ? "uploaded source" : nameOf(asset);
}

export function addFinding(
  workspace: Workspace,
  flaw: Flaw,
  asset: Target | null,
  fields: Partial<Finding>,
): Finding {
  const { platform } = workspace;
  const { title, severity, cvss, request, cve, otherTitle: _, ...detail } = flaw;
  const finding: Finding = {
    id: platform.id("vuln"),
    scan_id: null,
    display_number: platform.count(`finding in ${workspace.id}`),
    title,
    severity,
    status: "open",
    target: asset && targetOf(platform, asset),
    method: request?.[0] ?? null,
    endpoint: request?.[1] ?? null,
    cvss,
    cve: cve ?? null,
    finding_type: cve ? "dependency" : asset && "full_name" in asset ? "code" : "live_pentest",
    created_at: platform.iso(),
    status_changed_at: null,
    snoozed_until: null,
    original_severity: null,
    meta: { asset, detail, history: [] },
    ...fields,
  };
  workspace.findings.set(finding.id, finding);
  return finding;
}

/** Adds a copy of the finding to a retest that found it again. */
export function addRetestRow(workspace: Workspace, finding: Finding, retest: Scan): Finding {
  const { title, severity, cvss, method, endpoint, cve, finding_type, meta } = finding;
  const flaw = { ...meta.detail, title: `Still there: ${title}`, otherTitle: title, severity, cvss };
  const fields = { method, endpoint, cve, finding_type, retest_of_vulnerability_id: finding.id };
  return addFinding(workspace, flaw, meta.asset, { ...fields, scan_id: retest.id });
}

/** Why no pull request can be opened for a finding, or null if one can. */
export function fixPrObstacle(finding: Finding): string | null {
  const { asset, fixPrUrl } = finding.meta;
  if (!asset || !("provider" in asset)) return "The finding is not in a connected repository";
  if (fixPrUrl) return "The finding has a fix pull request already";
  return isActive(finding) ? null : `The finding is ${finding.status}`;
}
