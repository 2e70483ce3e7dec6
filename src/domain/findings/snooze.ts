import { type Finding, type FindingChanges, getFinding, updateFinding } from "../../api/findings.ts";
import { CliError, Exit, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { requireApplied } from "../../http/read-back.ts";
import { DAY_MS, timeOf } from "../../input/time.ts";
import type { Changer } from "./changer.ts";

/** The platform may keep a time only to the minute. */
const SLACK_MS = 60_000;

/**
 * Returns a function that snoozes a finding until a time. The request's field name is a guess, and a snooze without an
 * end would last for ever. So each snooze is read back and undone if its end was not stored, and then no more are sent.
 */
export function snoozer(api: Api, changes: FindingChanges, until: number): Changer {
  const body = { ...changes, snoozed_until: new Date(until).toISOString() };
  // Ctrl-C must not leave an endless snooze behind.
  const uninterrupted = api.quietly.with({ signal: undefined });
  let refusal: CliError | undefined;

  return async (id, known) => {
    const before = refusal ? undefined : (known ?? (await getFinding(api, id)));
    if (!before || refusal) throw refusal;
    const failure = await updateFinding(api, id, body, before).then(() => undefined, toCliError);
    if (failure && failure.exit !== Exit.unknownOutcome && failure.code !== "not_applied") throw failure;

    const after = await getFinding(uninterrupted, id).catch(toCliError);
    if (after instanceof CliError)
      throw await undo(
        uninterrupted,
        before,
        `the end of the snooze could not be read back (${after.message})`,
      );
    if (isSnoozedUntil(after, until, api.options.clock.now())) {
      if (failure?.code === "not_applied") throw failure;
      return after;
    }
    const isAsBefore = after.status === before.status && after.snoozed_until === before.snoozed_until;
    if (failure && isAsBefore) throw failure;

    refusal = notKept("not sent, since the platform did not keep the end of an earlier snooze");
    const problem = `the platform did not keep the end of the snooze (it has ${after.snoozed_until ?? "none"})`;
    // Any other old status is restored even if it still shows, since the read may be stale.
    if (isAsBefore && before.status === "snoozed") throw notKept(`${problem}, so ${id} is snoozed as before`);
    throw await undo(uninterrupted, before, problem);
  };
}

/** A platform that stores only the date ends the snooze early, which is safe. */
function isSnoozedUntil({ status, snoozed_until }: Finding, until: number, now: number): boolean {
  const end = timeOf(snoozed_until) ?? Number.NaN;
  const isThatDay = end === until - (until % DAY_MS) && end > now;
  return status === "snoozed" && (Math.abs(end - until) < SLACK_MS || isThatDay);
}

async function undo(api: Api, { id, status: old }: Finding, problem: string): Promise<CliError> {
  // The end of an earlier snooze cannot be put back either.
  const status = old === "snoozed" ? "open" : String(old);
  try {
    await updateFinding(api, id, { status });
    requireApplied((await getFinding(api, id).catch(() => undefined)) ?? {}, id, { status });
    return notKept(`${problem}, so ${id} was set back to ${status}`);
  } catch (error) {
    const message = `${problem}, and ${id} may now be snoozed for ever: ${toCliError(error).message}`;
    return new CliError(Exit.unknownOutcome, "snooze_not_undone", message);
  }
}

const notKept = (message: string): CliError => new CliError(Exit.failure, "snooze_not_kept", message);
