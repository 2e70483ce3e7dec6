import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { CliError, Exit, interruption, toCliError } from "../../../errors.ts";
import { groupBy } from "../../../input/grouping.ts";
import { textOf } from "../../../terminal/view.ts";
import { present, span } from "../../../terminal/words.ts";
import { deliveryCount } from "../log/views.ts";
import type { Lane } from "./lanes.ts";
import type { Receipt } from "./receipts.ts";
import type { Attempt } from "./sending.ts";

export interface Waited {
  /** The attempts, and then what was under way already and has not been accepted. */
  attempts: Attempt[];
  /** Set unless the receiver accepted each. */
  failure?: CliError;
}

export const receiptOf = (attempt: Attempt): Receipt | undefined =>
  attempt.error ? undefined : attempt.lane.receipts.of(attempt);

/** Waits for the receivers' answers to the resends, and to what the platform was still trying. */
export async function awaitReceivers(
  { progress, clock, signal }: Context,
  session: Session,
  { lanes, attempts, maxWait }: { lanes: Lane[]; attempts: Attempt[]; maxWait: number },
): Promise<Waited> {
  const underWay = lanes.flatMap((lane) =>
    lane.backlog.underWay.map((row): Attempt => ({ lane, row, started: false })),
  );
  const awaited = [...attempts.filter(({ copy }) => copy), ...underWay];
  const deadline = clock.now() + maxWait;
  const byLane = [...groupBy(awaited, ({ lane }) => lane)];
  // What was sent must be told, whatever ends the wait.
  const trouble = await progress
    .during("Waiting for the receiver", () =>
      session.api.within(maxWait, (api) =>
        Promise.all(byLane.map(([lane, some]) => lane.receipts.follow(api, some, deadline))),
      ),
    )
    .then(() => undefined, toCliError);

  const open = awaited.filter((one) => receiptOf(one)?.receiver !== "accepted");
  const shown = [...attempts, ...open.filter(({ copy }) => !copy)];
  const [first] = open;
  if (!first) return { attempts: shown };
  const look = `see how it goes on: ${session.command("webhooks", "deliveries", first.lane.id)}`;
  if (signal.aborted)
    return { attempts: shown, failure: interruption("stopped waiting for the receiver", look) };
  return { attempts: shown, failure: trouble ?? notAccepted(open, awaited.length, maxWait, look) };
}

function notAccepted(open: Attempt[], total: number, maxWait: number, look: string): CliError {
  const refused = open.filter((one) => receiptOf(one)?.receiver === "refused").length;
  const pending = open.length - refused;
  const why = open.map(complaintOf).find(Boolean);
  const parts = present([
    refused > 0 && `${refused} refused`,
    pending > 0 && `${pending} not accepted within ${span(maxWait)}`,
  ]);
  const message = `the receiver has not accepted ${open.length} of ${deliveryCount(total)}: ${parts.join(", ")}${why ? ` (${why})` : ""}`;
  const fix = refused > 0 ? "mend the receiver, then resend what has failed" : look;
  return new CliError(Exit.checkFailed, "not_accepted", message, { fix });
}

/** What the platform noted of the last try that the receiver did not accept. */
export function complaintOf(attempt: Attempt): string {
  const { receiver, delivery } = receiptOf(attempt) ?? {};
  return receiver === "accepted" ? "" : textOf(delivery?.last_error ?? delivery?.response_status);
}
