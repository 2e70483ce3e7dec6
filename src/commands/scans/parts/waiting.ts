import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { tellingChanges } from "../../../cli/steps/waiting.ts";
import { Details } from "../../../domain/findings/details.ts";
import { requireEarlier } from "../../../domain/gate/flags/baseline.ts";
import { resumeCommand } from "../../../domain/gate/flags/gate.ts";
import { judgeScan, type Verdict } from "../../../domain/gate/gate.ts";
import { leftBehindCaveats } from "../../../domain/gate/left-behind.ts";
import { conclude, endedBadly, type Gating, incomplete } from "../../../domain/gate/run.ts";
import { rulingOn } from "../../../domain/gate/views/ruling.ts";
import { signInCaveat } from "../../../domain/scans/caveats.ts";
import { CliError, Exit, failedWith, interruption } from "../../../errors.ts";
import { waitForScan } from "../../../features/scans/wait.ts";
import type { Api } from "../../../http/client.ts";
import { DEFAULT_MAX_WAIT_MS } from "../../../http/polling.ts";
import { textOf } from "../../../terminal/view.ts";
import { findingCounts, showScan } from "./views.ts";

interface Wait {
  id: string;
  gate?: Gating;
  maxWait?: number;
}

/** Waits for a scan, prints it or the gate's verdict, and throws unless all is well. */
export async function waitAndJudge(context: Context, session: Session, wait: Wait): Promise<void> {
  const { clock, progress, settings } = context;
  const { id, gate, maxWait = DEFAULT_MAX_WAIT_MS } = wait;
  const { api } = session;
  // 0 means to look once, which needs some time too.
  const timeUp = clock.now() + (maxWait || settings.timeoutMs);
  const timeLeft = (): number => Math.max(0, timeUp - clock.now());
  const fix = resumeCommand(context, session, id);
  context.holdInterrupts();
  const { scan, judged } = await waitInTime(context, session, { ...wait, maxWait }, timeLeft()).catch(
    (error: unknown) => {
      if (failedWith(error, Exit.interrupted))
        throw interruption(`stopped waiting; the scan ${id} goes on`, fix);
      throw failedWith(error, Exit.temporary) && error.code !== "list_incomplete"
        ? error.with({ fix })
        : error;
    },
  );

  if (gate && judged) {
    const { verdict } = judged;
    const details = new Details(api, judged.details);
    const caveats = await progress.during("Reading the earlier scans", () =>
      leftBehindCaveats(details, scan, verdict, gate, timeLeft()),
    );
    return conclude(context, details, gate, rulingOn({ gate, verdict, scan, caveats }));
  }
  await showScan(context, api, scan, { withinMs: maxWait && timeLeft() });
  const failure = endedBadly(scan);
  if (failure) throw failure;
}

/** `--max-wait` covers every request: the polls, the pauses that the platform asks for, and the findings. */
async function waitInTime(
  context: Context,
  session: Session,
  { id, gate, maxWait }: Wait & { maxWait: number },
  withinMs: number,
): Promise<{ scan: Scan; judged?: { verdict: Verdict; details: Details } }> {
  const { clock, progress } = context;
  let state = "could not be read";
  const outcome = await session.api.within(withinMs, async (api) => {
    const scan = await watch(context, api, id, clock.now() + maxWait, (seen) => {
      state = `is still ${seen.status}`;
      requireEarlier(gate?.baseline, seen);
    });
    if (!scan || !gate) return scan && { scan };
    state = "has ended, but not all its findings were read";
    const details = new Details(api);
    const verdict = await progress.during("Reading the findings", () => judgeScan(details, scan, gate));
    if (verdict.unseen && !verdict.passed) {
      throw incomplete(gate, verdict.unseen, (...more) => resumeCommand(context, session, id, ...more));
    }
    const noLogin = verdict.passed && gate.requireLogin && signInCaveat(scan);
    if (noLogin) {
      throw new CliError(Exit.checkFailed, "gate_failed", `the gate cannot pass. ${noLogin}`, {
        fix: "check the login with `pentestctl test-users verify`, and scan again",
      });
    }
    return { scan, judged: { verdict, details } };
  });
  if (outcome) return outcome;
  throw new CliError(Exit.temporary, "wait_timed_out", `the wait ran out, and the scan ${id} ${state}`);
}

function watch(
  context: Context,
  api: Api,
  id: string,
  deadline: number,
  onScan: (scan: Scan) => void,
): Promise<Scan | undefined> {
  return tellingChanges(context, `Waiting for ${id}`, (tell) =>
    waitForScan(api, id, {
      deadline,
      onTrouble: (error) => context.say.warn(`cannot read the scan, and will keep trying: ${error.message}`),
      onState(scan) {
        onScan(scan);
        tell(`${id} is ${textOf(scan.status)}; findings: ${findingCounts(scan) || "unknown"}`);
      },
    }),
  );
}
