import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { tellingChanges } from "../../../cli/steps/waiting.ts";
import { requireEarlier } from "../../../domain/gate/flags/baseline.ts";
import { resumeCommand } from "../../../domain/gate/flags/gate.ts";
import type { Verdict } from "../../../domain/gate/gate.ts";
import { scanEvidence } from "../../../domain/gate/scan-evidence.ts";
import { conclude, endedBadly, type Gating, gateReader, reachVerdict } from "../../../domain/gate/steps.ts";
import { rulingOn } from "../../../domain/gate/views/ruling.ts";
import { loginProblem } from "../../../domain/scans/login.ts";
import { waitForScan } from "../../../domain/scans/wait.ts";
import type { Reader } from "../../../domain/vulnerabilities/reader.ts";
import { CliError, Exit, failedWith, interruption } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { DEFAULT_MAX_WAIT_MS } from "../../../http/polling.ts";
import { textOf } from "../../../terminal/view.ts";
import { findingCounts, showScan } from "../views.ts";

interface Wait {
  id: string;
  gate?: Gating;
  maxWait?: number;
}

/** Waits for a scan, prints it or the gate's verdict, and throws unless all is well. */
export async function waitAndJudge(context: Context, session: Session, wait: Wait): Promise<void> {
  const { clock, settings } = context;
  const { id, gate, maxWait = DEFAULT_MAX_WAIT_MS } = wait;
  const { api } = session;
  // 0 means to look once, which needs some time too.
  const timeUp = clock.now() + (maxWait || settings.timeoutMs);
  const timeLeft = (): number => Math.max(0, timeUp - clock.now());
  const fix = resumeCommand(context, session, id);
  context.holdInterrupts();
  const { scan, reader, verdict } = await waitInTime(
    context,
    session,
    { ...wait, maxWait },
    timeLeft(),
  ).catch((error: unknown) => {
    if (failedWith(error, Exit.interrupted))
      throw interruption(`stopped waiting; the scan ${id} goes on`, fix);
    throw failedWith(error, Exit.temporary) && error.code !== "list_incomplete" ? error.with({ fix }) : error;
  });

  if (gate && reader) return conclude(context, reader, gate, rulingOn(session, gate, verdict, { scan }));
  await showScan(context, api, scan, { withinMs: maxWait && timeLeft() });
  const failure = endedBadly(scan);
  if (failure) throw failure;
  const noLogin = loginProblem(scan);
  if (noLogin) context.say.line(`No gate will pass, since ${noLogin}.`);
}

/** `--max-wait` covers every request: the polls, the pauses that the platform asks for, and the findings. */
async function waitInTime(
  context: Context,
  session: Session,
  { id, gate, maxWait }: Wait & { maxWait: number },
  withinMs: number,
): Promise<{ scan: Scan; reader?: Reader; verdict?: Verdict }> {
  const { clock, progress } = context;
  let state = "could not be read";
  const outcome = await session.api.within(withinMs, async (api) => {
    const scan = await watch(context, api, id, clock.now() + maxWait, (seen) => {
      state = `is still ${seen.status}`;
      requireEarlier(gate?.baseline, seen);
    });
    if (!scan || !gate) return scan && { scan };
    state = "has ended, but not all its findings were read";
    const reader = gateReader(api);
    if (scan.status !== "completed") return { scan, reader };
    const verdict = await progress.during("Reading the findings", async () =>
      reachVerdict(reader, gate, await scanEvidence(reader, scan, gate), resumeCommand(context, session, id)),
    );
    return { scan, reader, verdict };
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
