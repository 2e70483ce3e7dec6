import { emitFindingCreated, emitScanEvent } from "./events.ts";
import type { Scan, Workspace } from "./model.ts";
import type { Platform } from "./platform.ts";
import { addFinding, assetsOf } from "./records.ts";
import { SAMPLES, type Sample } from "./samples.ts";

const STEP_MS = 700;

const FOUND_IN = {
  domain: [SAMPLES.brokenAccess, SAMPLES.rateLimit, SAMPLES.hsts],
  repository: [SAMPLES.signingKey, SAMPLES.csvInjection, SAMPLES.dependency],
};

/** Moves a new scan through its states. Words in its focus decide how it ends. */
export function runScan(platform: Platform, workspace: Workspace, scan: Scan, focus = ""): void {
  const assets = focus.includes("sandbox:clean") ? [] : assetsOf(workspace, scan);
  const finds = assets.flatMap((asset) =>
    FOUND_IN["domain" in asset ? "domain" : "repository"].map((sample: Sample) => () => {
      emitFindingCreated(
        platform,
        workspace,
        addFinding(platform, workspace, sample, asset, { scan_id: scan.id }),
      );
    }),
  );
  const steps = [
    () => Object.assign(scan, { status: "running" }),
    ...finds,
    () => endScan(platform, workspace, scan, focus.includes("sandbox:fail") ? "failed" : "completed"),
  ];
  const step = (): void => {
    if (scan.completed_at) return;
    steps.shift()?.();
    if (steps.length > 0) platform.later(STEP_MS, step);
  };
  emitScanEvent(platform, workspace, scan);
  platform.later(STEP_MS, step);
}

export function endScan(
  platform: Platform,
  workspace: Workspace,
  scan: Scan,
  status: "completed" | "failed" | "cancelled",
): void {
  const previous = scan.status;
  scan.status = status;
  scan.completed_at = platform.iso();
  scan.duration = Math.round((platform.now() - Date.parse(scan.created_at)) / 1000);
  emitScanEvent(platform, workspace, scan, previous);
}
