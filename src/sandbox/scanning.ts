import { emitFindingCreated, emitScanCreated, emitScanEnded } from "./events.ts";
import { CHANGE_NAMES, changeAsset, flawsOf, removeFlaw, reporterFor } from "./flaws.ts";
import type { AnyAsset, Ending, Finding, Flaw, Scan, Workspace } from "./model.ts";
import type { Platform } from "./platform.ts";
import { addRetestRow, addScan, assetsOf } from "./records.ts";
import { SAMPLES } from "./samples.ts";
import { changeFinding, THE_PLATFORM } from "./triage.ts";

const STEP_MS = 700;
/** However much a scan finds, it takes no more steps than this. */
const MOST_STEPS = 16;

const ENDING_WORDS: [word: string, ending: Ending][] = [
  ["fail", "failed"],
  ["canceled", "canceled"],
  ["stopped", "stopped"],
  ["error", "error"],
  ["expired", "expired"],
];

const endingIn = (text: string): Ending =>
  ENDING_WORDS.find(([word]) => text.includes(`sandbox:${word}`))?.[1] ?? "completed";

/** Words in a new scan's focus decide what it finds and how it ends. */
export function runScan(platform: Platform, workspace: Workspace, scan: Scan, focus = ""): void {
  const says = (word: string): boolean => focus.includes(`sandbox:${word}`);
  if (says("supply-chain")) scan.meta.kind = "supply chain";
  const flawsIn = (asset: AnyAsset): Flaw[] => {
    if (says("clean") || says("login-failed")) return [];
    return says("supply-chain") ? [SAMPLES.dependency] : flawsOf(workspace, asset);
  };
  const finds = assetsOf(workspace, scan).flatMap((asset) => {
    for (const change of CHANGE_NAMES.filter(says)) changeAsset(workspace, asset, change);
    const report = reporterFor(platform, workspace, scan, asset);
    return flawsIn(asset).map((flaw) => () => report(flaw));
  });
  play(platform, workspace, scan, finds, endingIn(focus), says("login-failed"));
}

/** A retest confirms the fix of a finding that is in progress or fixed. Any other still stands. */
export function runRetest(platform: Platform, workspace: Workspace, finding: Finding): Scan {
  const { asset, detail } = finding.meta;
  const scan = addScan(platform, workspace, asset ? [asset] : [], {
    title: `Retest of #${finding.display_number}`,
    meta: { kind: "retest", loginFailed: false },
  });
  finding.meta.retest = scan;
  const conclude = (): void => {
    if (finding.status === "in_progress" || finding.status === "fixed") {
      if (asset) removeFlaw(workspace, asset, finding);
      changeFinding(
        platform,
        workspace,
        finding,
        { status: "fixed", note: "A retest confirmed the fix" },
        THE_PLATFORM,
      );
    } else if (platform.has("retest-rows")) {
      emitFindingCreated(platform, workspace, addRetestRow(platform, workspace, finding, scan));
    }
  };
  const ending = endingIn(detail.note ?? "");
  play(platform, workspace, scan, ending === "completed" ? [conclude] : [], ending);
  return scan;
}

/** Moves a scan through its states, and does its work on the way. */
function play(
  platform: Platform,
  workspace: Workspace,
  scan: Scan,
  work: (() => unknown)[],
  ending: Ending,
  loginFailed = false,
): void {
  const perStep = Math.ceil(work.length / MOST_STEPS);
  const step = (): void => {
    if (scan.completed_at) return;
    if (scan.status === "pending") {
      scan.status = "running";
      scan.meta.loginFailed = loginFailed;
    } else if (work.length > 0) {
      for (const part of work.splice(0, perStep)) part();
    } else {
      endScan(platform, workspace, scan, ending);
    }
    if (!scan.completed_at) platform.later(STEP_MS, step);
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
