import { CliError, Exit, failedWith, interruption } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { DEFAULT_MAX_WAIT_MS, type LongJob, pollUntilEnded } from "../../http/polling.ts";
import type { Context } from "../context.ts";

export interface Wait<T> extends Pick<LongJob<T>, "read" | "hasEnded" | "slowestMs"> {
  /** "the review rev_1" */
  subject: string;
  /** Completes "the review rev_1 is…". */
  stateOf(state: T): string;
  /** Replaces that sentence as the line that shows progress. */
  progressOf?(state: T): string;
  maxWait?: number;
  /** The command that takes the wait up again. */
  resume: string;
}

/** Shows each change on the way. `maxWait` covers every request, and Ctrl-C leaves the work running. */
export async function waitFor<T>(context: Context, api: Api, wait: Wait<T>): Promise<T> {
  const { say, clock, settings, progress } = context;
  const { subject, stateOf, progressOf, maxWait = DEFAULT_MAX_WAIT_MS } = wait;
  let [status, lastLine] = ["could not be read", ""];
  const watch = (timed: Api): Promise<T | undefined> =>
    progress.during(`Waiting for ${subject}`, (relabel) =>
      pollUntilEnded(timed, {
        ...wait,
        deadline: clock.now() + maxWait,
        onTrouble: ({ message }) => say.warn(`cannot read ${subject}, and will keep trying: ${message}`),
        async read(reader) {
          const state = await wait.read(reader);
          const line = progressOf?.(state) ?? `${subject.replace(/^t/, "T")} is ${stateOf(state)}`;
          relabel(line);
          // A log has no spinner, so it gets a line for each change.
          if (!progress.isShown && line !== lastLine) say.line(line);
          [status, lastLine] = [`is still ${stateOf(state)}`, line];
          return state;
        },
      }),
    );
  context.holdInterrupts();
  // 0 means to check once, which needs some time too.
  return withinMaxWait(api, { ...wait, ms: maxWait || settings.timeoutMs, status: () => status }, watch);
}

/** Runs one stage of a wait, and names `resume` if it times out or is stopped. `status` completes "the scan…". */
export async function withinMaxWait<T>(
  api: Api,
  { subject, resume: fix, ms, status }: { subject: string; resume: string; ms: number; status(): string },
  work: (api: Api) => Promise<T | undefined>,
): Promise<T> {
  const result = await api.within(ms, work).catch((error: unknown) => {
    if (failedWith(error, Exit.interrupted)) throw interruption(`stopped waiting; ${subject} goes on`, fix);
    throw failedWith(error, Exit.temporary) && error.code !== "list_incomplete" ? error.with({ fix }) : error;
  });
  if (result !== undefined) return result;
  throw new CliError(Exit.temporary, "wait_timed_out", `the wait ran out, and ${subject} ${status()}`, {
    fix,
  });
}

/** Running the command again would buy `what` again, so no failure may invite that. */
export function afterPurchase(error: CliError, what: string, resume: string): CliError {
  if (/^(gate_failed|(scan|review)_[a-z]+|baseline_not_earlier|interrupted)$/.test(error.code)) return error;
  const exit = error.exit === Exit.temporary || error.exit === Exit.usage ? Exit.failure : error.exit;
  const { fix = resume } = error.details;
  const more = fix.startsWith(resume) ? "" : `. The ${what} exists, so afterwards go on with: ${resume}`;
  return error.with({ exit, fix, message: error.message + more });
}
