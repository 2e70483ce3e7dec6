import { type Finding, SEVERITIES } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { CliError, Exit, failedWith, interruption, usageError } from "../../errors.ts";
import { countedBy, type Gate, judge, type Verdict } from "../../scans/gate.ts";
import { waitForScan } from "../../scans/wait.ts";
import { type ListView, nameAndId, textOf } from "../../terminal/view.ts";
import { plural } from "../../terminal/words.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import type { Session } from "../session.ts";
import { findingColumns } from "../vulns/views.ts";
import { findingCounts, scanDetail } from "./shared.ts";

const DEFAULT_MAX_WAIT_MS = 12 * 3_600_000;

export const GATE_FLAGS = {
  failOn: flag.choice("severity", "Exit 3 on an unresolved finding at or above this", SEVERITIES),
  includeDependencies: flag.toggle("Count dependency findings too"),
  maxWait: flag.duration("Stop waiting after this long, such as 90m (default: 12h)"),
};

type GateInput = flag.Parsed<typeof GATE_FLAGS>;

export function gateOf({ failOn, includeDependencies }: GateInput): Gate | undefined {
  if (includeDependencies && !failOn) throw usageError("--include-dependencies needs --fail-on");
  return failOn && { failOn, includeDependencies };
}

/** The command that takes up the same wait again. */
export function resumeCommand({ command }: Session, id: string, gate: Gate | undefined): string {
  const flags = gate
    ? ["--fail-on", gate.failOn, ...(gate.includeDependencies ? ["--include-dependencies"] : [])]
    : [];
  return command("scans", "wait", id, ...flags);
}

/** Waits for a scan, prints it or the gate's verdict, and throws unless all is well. */
export async function waitAndJudge(
  context: Context,
  session: Session,
  id: string,
  input: GateInput,
): Promise<void> {
  const { out, progress } = context;
  const gate = gateOf(input);
  const fix = resumeCommand(session, id, gate);
  const withFix = (error: unknown): never => {
    if (failedWith(error, Exit.interrupted)) {
      throw interruption(`stopped waiting; the scan ${id} goes on`, fix);
    }
    throw failedWith(error, Exit.temporary) ? error.with({ fix }) : error;
  };
  context.holdInterrupts();
  const scan = await watch(context, session, id, input.maxWait ?? DEFAULT_MAX_WAIT_MS).catch(withFix);
  const unfinished =
    scan.status !== "completed" &&
    new CliError(Exit.failure, `scan_${scan.status}`, `the scan ${id} ended as ${scan.status}`);
  if (!gate) {
    await out.record(scan, scanDetail(scan));
    if (unfinished) throw unfinished;
    return;
  }

  const verdict = await progress
    .during("Reading the findings", () => judge(session.api, scan, gate))
    .catch(withFix);
  await report(context, scan, gate, verdict);
  if (unfinished) throw unfinished;
  if (!verdict.passed) {
    throw new CliError(Exit.checkFailed, "gate_failed", `the gate failed: ${blockers(verdict, gate)}`);
  }
  if (out.closed) {
    throw new CliError(
      Exit.failure,
      "output_closed",
      "stdout was closed before the gate's verdict was written",
    );
  }
}

function watch({ say, progress }: Context, { api }: Session, id: string, maxWaitMs: number): Promise<Scan> {
  let last = "";
  return progress.during(`Waiting for ${id}`, (relabel) =>
    waitForScan(api, id, {
      maxWaitMs,
      onTrouble: (error) => say.warn(`cannot read the scan, and will keep trying: ${error.message}`),
      onScan(scan) {
        const state = `${id} is ${textOf(scan.status)}; findings: ${findingCounts(scan) || "unknown"}`;
        relabel(state);
        // A log has no spinner, so it gets a line for each change.
        if (!progress.isShown && state !== last) say.line(state);
        last = state;
      },
    }),
  );
}

const blockers = ({ blocking }: Verdict, { failOn }: Gate): string =>
  `${plural(blocking.length, "unresolved finding")} at or above ${failOn}`;

async function report({ out, say }: Context, scan: Scan, gate: Gate, verdict: Verdict): Promise<void> {
  const { passed, blocking, read } = verdict;
  const isCompleted = scan.status === "completed";
  const counted = countedBy(scan);
  const caveats = [
    isCompleted &&
      !gate.includeDependencies &&
      "Dependency findings were not counted; --include-dependencies counts them.",
    isCompleted &&
      counted > read &&
      `The scan counts ${plural(counted, "finding")}, but the list that this token can read has ${read}.`,
  ].filter((caveat) => caveat !== false);

  if (out.isJson) {
    for (const caveat of caveats) say.note(caveat);
    return out.record({ scan, passed, findings: blocking });
  }
  const title = `Gate ${passed ? "passed" : "failed"}`;
  const reason = isCompleted
    ? `${blockers(verdict, gate)}, of the ${read} that this credential can see`
    : `the scan ended as ${textOf(scan.status)}`;
  const view: ListView<Finding> = {
    title,
    columns: findingColumns,
    summary: [
      out.listFormat === "markdown" ? reason : `${title}: ${reason}`,
      `Scan: ${nameAndId(scan.title, scan.id)}`,
      ...caveats,
    ],
  };
  await out.list(blocking, view);
}
