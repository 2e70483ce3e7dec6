import { emitFindingCreated, emitScanCreated, emitScanEnded } from "./events.ts";
import type { Domain, Ending, Repository, Scan, Workspace } from "./model.ts";
import type { Platform } from "./platform.ts";
import { addFinding, assetsOf } from "./records.ts";
import { SAMPLES, type Sample } from "./samples.ts";

const STEP_MS = 700;

const FOUND_IN = {
  domain: [SAMPLES.brokenAccess, SAMPLES.rateLimit, SAMPLES.hsts],
  repository: [SAMPLES.signingKey, SAMPLES.csvInjection, SAMPLES.dependency],
};

const ENDING_WORDS: [word: string, ending: Ending][] = [
  ["fail", "failed"],
  ["canceled", "canceled"],
  ["stopped", "stopped"],
  ["error", "error"],
  ["expired", "expired"],
];

/** Moves a new scan through its states. Words in its focus decide what it finds and how it ends. */
export function runScan(platform: Platform, workspace: Workspace, scan: Scan, focus = ""): void {
  const says = (word: string): boolean => focus.includes(`sandbox:${word}`);
  if (says("supply-chain")) scan.meta.kind = "supply chain";
  const samplesIn = (asset: Domain | Repository): Sample[] => {
    if (says("clean") || says("login-failed")) return [];
    return says("supply-chain")
      ? [SAMPLES.dependency]
      : FOUND_IN["domain" in asset ? "domain" : "repository"];
  };
  const finds = assetsOf(workspace, scan).flatMap((asset) =>
    samplesIn(asset).map((sample) => () => {
      emitFindingCreated(
        platform,
        workspace,
        addFinding(platform, workspace, sample, asset, { scan_id: scan.id }),
      );
    }),
  );
  const ending = ENDING_WORDS.find(([word]) => says(word))?.[1] ?? "completed";
  const steps = [
    () => {
      scan.status = "running";
      scan.meta.loginFailed = says("login-failed");
    },
    ...finds,
    () => endScan(platform, workspace, scan, ending),
  ];
  const step = (): void => {
    if (scan.completed_at) return;
    steps.shift()?.();
    if (steps.length > 0) platform.later(STEP_MS, step);
  };
  emitScanCreated(platform, workspace, scan);
  platform.later(STEP_MS, step);
}

export function endScan(platform: Platform, workspace: Workspace, scan: Scan, status: Ending): void {
  const previous = scan.status;
  scan.status = status;
  scan.completed_at = platform.iso();
  scan.duration = Math.round((platform.now() - Date.parse(scan.created_at)) / 1000);
  emitScanEnded(platform, workspace, scan, status, previous);
}
