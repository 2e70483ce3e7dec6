import { SEVERITIES } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { type FlagScope, flagName } from "../../../cli/input.ts";
import type { Session } from "../../../cli/session.ts";
import { CliError, Exit, failedWith, interruption, outputClosed } from "../../../errors.ts";
import { type Gate, judge, type Verdict } from "../../../features/scans/gate.ts";
import { waitForScan } from "../../../features/scans/wait.ts";
import type { Api } from "../../../http/client.ts";
import { textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";
import { blockers, reportVerdict } from "./verdict.ts";
import { findingCounts, showScan } from "./views.ts";

const DEFAULT_MAX_WAIT_MS = 12 * 3_600_000;

/** What a flag adds that makes `scans start` wait. */
export const WAITS: FlagScope = { scope: "scans:read", when: "when it waits" };

export const GATE_FLAGS = flag.section("The gate", {
  failOn: flag.choice("severity", "Exit 3 on an unresolved finding at or above this", SEVERITIES, {
    scopes: [WAITS, { scope: "vulnerabilities:read" }],
    operations: ["GET /vulnerabilities", "GET /vulnerabilities/{vulnerabilityId}"],
  }),
  includeDependencies: flag.toggle("Count dependency findings too", {
    needs: ["failOn"],
    scopes: [{ scope: "dependencies:read" }],
  }),
  allowPartial: flag.toggle("Pass on the findings that can be read, even if the scan counts more", {
    needs: ["failOn"],
  }),
  maxWait: flag.duration(
    "Stop waiting after this long, such as 90m, and leave the scan running; 12h if left out",
    {
      scopes: [WAITS],
    },
  ),
});

type GateInput = flag.Parsed<typeof GATE_FLAGS>;

const GATE_SWITCHES = ["includeDependencies", "allowPartial"] as const;

export function gateOf({ failOn, includeDependencies, allowPartial }: GateInput): Gate | undefined {
  return failOn && { failOn, includeDependencies, allowPartial };
}

/** The command that takes up the same wait again. */
export function resumeCommand({ command }: Session, id: string, gate: Gate | undefined): string {
  const flags = gate
    ? ["--fail-on", gate.failOn, ...GATE_SWITCHES.filter((key) => gate[key]).map(flagName)]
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
  const { out, clock } = context;
  const gate = gateOf(input);
  const deadline = clock.now() + (input.maxWait ?? Infinity);
  const fix = resumeCommand(session, id, gate);
  context.holdInterrupts();
  const { scan, verdict } = await waitInTime(context, session, id, input).catch((error: unknown) => {
    if (failedWith(error, Exit.interrupted))
      throw interruption(`stopped waiting; the scan ${id} goes on`, fix);
    throw failedWith(error, Exit.temporary) && error.code !== "list_incomplete" ? error.with({ fix }) : error;
  });

  if (gate && verdict) await reportVerdict(context, scan, gate, verdict);
  else await showScan(context, session.api, scan, { withinMs: Math.max(0, deadline - clock.now()) });
  if (scan.status !== "completed") {
    throw new CliError(Exit.failure, `scan_${scan.status}`, `the scan ${id} ended as ${scan.status}`);
  }
  if (!gate || !verdict) return;
  if (!verdict.passed) {
    throw new CliError(Exit.checkFailed, "gate_failed", `the gate failed: ${blockers(verdict, gate)}`);
  }
  if (out.closed) throw outputClosed("stdout was closed before the gate's verdict was written");
}

interface Outcome {
  scan: Scan;
  verdict?: Verdict;
}

/** `--max-wait` covers every request: the polls, the pauses that the platform asks for, and the findings. */
async function waitInTime(
  context: Context,
  session: Session,
  id: string,
  input: GateInput,
): Promise<Outcome> {
  const { clock, progress, settings } = context;
  const { maxWait = DEFAULT_MAX_WAIT_MS } = input;
  const gate = gateOf(input);
  const deadline = clock.now() + maxWait;
  let state = "could not be read";
  // 0 means to look once, which needs some time too.
  const outcome = await session.api.within(maxWait || settings.timeoutMs, async (api) => {
    const scan = await watch(context, api, id, deadline, ({ status }) => {
      state = `is still ${status}`;
    });
    if (!scan || !gate) return scan && { scan };
    state = "has ended, but not all its findings were read";
    const verdict = await progress.during("Reading the findings", () => judge(api, scan, gate));
    if (verdict.unseen && !verdict.passed) throw incomplete(session, scan, gate, verdict.unseen);
    return { scan, verdict };
  });
  if (outcome) return outcome;
  throw new CliError(Exit.temporary, "wait_timed_out", `the wait ran out, and the scan ${id} ${state}`);
}

function watch(
  { say, progress }: Context,
  api: Api,
  id: string,
  deadline: number,
  onScan: (scan: Scan) => void,
): Promise<Scan | undefined> {
  let last = "";
  return progress.during(`Waiting for ${id}`, (relabel) =>
    waitForScan(api, id, {
      deadline,
      onTrouble: (error) => say.warn(`cannot read the scan, and will keep trying: ${error.message}`),
      onScan(scan) {
        onScan(scan);
        const state = `${id} is ${textOf(scan.status)}; findings: ${findingCounts(scan) || "unknown"}`;
        relabel(state);
        // A log has no spinner, so it gets a line for each change.
        if (!progress.isShown && state !== last) say.line(state);
        last = state;
      },
    }),
  );
}

/** The error for a gate that has not seen all the evidence, with the likeliest way to see it. */
function incomplete(
  session: Session,
  { id }: Scan,
  gate: Gate,
  unseen: NonNullable<Verdict["unseen"]>,
): CliError {
  const { count, reach, areDependencies } = unseen;
  const message = [
    `the scan counts ${plural(count, "finding")} that the list does not have, so the gate cannot pass`,
    !gate.includeDependencies && "A supply-chain scan needs --include-dependencies",
    reach === "unknown" &&
      !areDependencies &&
      "If this token is limited to a business unit, --allow-partial gates on its own findings",
  ];
  const fix = resumeCommand(session, id, {
    ...gate,
    includeDependencies: gate.includeDependencies || areDependencies,
  });
  return new CliError(Exit.temporary, "list_incomplete", message.filter(Boolean).join(". "), { fix });
}
