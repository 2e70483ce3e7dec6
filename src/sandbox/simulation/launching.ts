import { HTTPException } from "hono/http-exception";
import { requireUnit } from "../access/access.ts";
import { refuseUnpaid } from "../access/guards.ts";
import { assetsWithIds } from "../access/viewpoint.ts";
import { type Call, refuse } from "../http/call.ts";
import type { AnyAsset, Scan, Target, Workspace } from "../model.ts";
import { addScan, nameOf } from "./records.ts";
import type { ScanOptions } from "./scan-options.ts";
import { runScan } from "./scanning.ts";
import { cannotLogIn, testUsersOf } from "./test-users.ts";
import { readyUploads, type Upload } from "./uploads.ts";

/** The assets and uploads that some options name. Refuses options that could start no scan. */
export function targetsOf(call: Call, options: ScanOptions): { assets: AnyAsset[]; uploads: Upload[] } {
  const { platform, workspace } = call.var;
  const assets = [
    ...assetsWithIds(call, "domains", options.domain_ids),
    ...assetsWithIds(call, "repositories", options.repository_ids),
  ];
  if (assets.length + options.upload_ids.length + options.internal_targets.length === 0) {
    refuse(422, "Name at least one domain or repository, an upload or an internal target");
  }
  if (options.engagement_type === "live_test" && options.domain_ids.length === 0) {
    refuse(422, "A live_test needs a domain; for source alone, set engagement_type to code_review");
  }
  if (assets.length === 0) requireUnit(call, null);
  const unproven = assets.find((asset) => "verified" in asset && !asset.verified);
  if (unproven && platform.has("strict-domains")) refuse(422, `${nameOf(unproven)} is not verified`);
  return { assets, uploads: readyUploads(workspace, options.upload_ids) };
}

/** Uploads whose names differ only in a commit at their end are one code base, so a change to it stays for the next. */
function standInsFor(uploads: Upload[], hosts: string[]): Target[] {
  const sources = uploads.filter(({ meta }) => meta.isSource).slice(-1);
  return [
    ...sources.map(({ file_name, meta: { contents } }) => ({
      id: `upload ${file_name.replace(/--[\da-f]{7}-[\da-f-]+\.zip$|(?<=--[\da-f]{12})(-[\da-f]+)?\.zip$/, "")}`,
      full_name: file_name,
      business_unit: null,
      contents,
    })),
    ...hosts.map((host) => ({ id: `host ${host}`, domain: host, business_unit: null })),
  ];
}

function spendCredit(workspace: Workspace): void {
  if (workspace.credits < 1) {
    if (workspace.platform.has("bare-402"))
      throw new HTTPException(402, { res: Response.json({}, { status: 402 }) });
    refuseUnpaid(workspace.platform, "scan", { hint: "Add credits." });
  }
  workspace.credits--;
}

/** The one way that a paid scan starts. */
export function launch(call: Call, options: ScanOptions, fields: Partial<Scan> = {}): Scan {
  const { platform, workspace } = call.var;
  const { assets, uploads } = targetsOf(call, options);
  spendCredit(workspace);
  for (const { meta } of uploads) meta.isUsed = true;
  const names = [
    ...assets.map(nameOf),
    ...uploads.map(({ file_name }) => (platform.has("plain-title") ? "uploaded source" : file_name)),
    ...options.internal_targets,
  ];
  const standIns = standInsFor(uploads, options.internal_targets);
  const scan = addScan(workspace, assets, {
    title: `Pentest of ${names.join(", ")}`,
    engagement_type: options.engagement_type,
    meta: { kind: "pentest", loginFailed: false, options, standIns },
    ...fields,
  });
  const logins = testUsersOf(workspace).filter(({ id }) => options.test_user_ids.includes(id));
  runScan(workspace, scan, logins.some(cannotLogIn));
  return scan;
}
