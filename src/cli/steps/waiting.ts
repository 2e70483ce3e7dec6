import { CliError, Exit, failedWith, interruption } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { DEFAULT_MAX_WAIT_MS, type Poll, poll } from "../../http/polling.ts";
import type { Context } from "../context.ts";

export interface Wait<T> extends Pick<Poll<T>, "read" | "hasEnded" | "slowestMs"> {
  /** "the review rev_1" */
  subject: string;
  /** Completes "the review rev_1 is…". */
  stateOf(state: T): string;
  maxWait?: number;
  /** The command that takes the wait up again. */
  resume: string;
}

/** What `work` tells becomes the spinner's label. A log has no spinner, so it gets a line for each change. */
export function tellingChanges<T>(
  { say, progress }: Context,
  label: string,
  work: (tell: (line: string) => void) => Promise<T>,
): Promise<T> {
  let last = "";
  return progress.during(label, (relabel) =>
    work((line) => {
      relabel(line);
      if (!progress.isShown && line !== last) say.line(line);
      last = line;
    }),
  );
}

/** Tells each change on the way. `maxWait` covers every request, and Ctrl-C leaves the work running. */
export async function waitFor<T>(context: Context, api: Api, wait: Wait<T>): Promise<T> {
  const { say, clock, settings } = context;
  const { subject, stateOf, maxWait = DEFAULT_MAX_WAIT_MS, resume: fix } = wait;
  let last: string | undefined;
  const watch = (reader: Api): Promise<T | undefined> =>
    tellingChanges(context, `Waiting for ${subject}`, (tell) =>
      poll(reader, {
        ...wait,
        deadline: clock.now() + maxWait,
        onTrouble: ({ message }) => say.warn(`cannot read ${subject}, and will keep trying: ${message}`),
        onState(state) {
          last = stateOf(state);
          tell(`${subject.replace(/^t/, "T")} is ${last}`);
        },
      }),
    );

  context.holdInterrupts();
  // 0 means to look once, which needs some time too.
  const ended = await api.within(maxWait || settings.timeoutMs, watch).catch((error: unknown) => {
    if (failedWith(error, Exit.interrupted)) throw interruption(`stopped waiting; ${subject} goes on`, fix);
    throw failedWith(error, Exit.temporary) ? error.with({ fix }) : error;
  });
  if (ended !== undefined) return ended;
  const state = last === undefined ? "could not be read" : `is still ${last}`;
  throw new CliError(Exit.temporary, "wait_timed_out", `the wait ran out, and ${subject} ${state}`, { fix });
}

/** Running the command again would buy `what` again, so no failure may invite that. */
export function afterPurchase(error: CliError, what: string, resume: string): CliError {
  if (/^(gate_failed|(scan|review)_[a-z]+|baseline_not_earlier|interrupted)$/.test(error.code)) return error;
  const exit = error.exit === Exit.temporary || error.exit === Exit.usage ? Exit.failure : error.exit;
  const { fix = resume } = error.details;
  const more = fix.startsWith(resume) ? "" : `. The ${what} exists, so afterwards go on with: ${resume}`;
  return error.with({ exit, fix, message: error.message + more });
}
