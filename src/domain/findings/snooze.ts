import { type Finding, type FindingChanges, getFinding, updateFinding } from "../../api/findings.ts";
import { CliError, Exit, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { requireApplied } from "../../http/read-back.ts";
import { DAY_MS, timeOf } from "../../input/time.ts";

/** The platform may keep a time only to the minute. */
const SLACK_MS = 60_000;

/**
 * Snoozes findings until a time. The request's field is a guess, and the platform would keep a snooze without its end for good.
 * So each is read back and undone if its end did not hold, and after the first such no more are sent.
 */
export class Snoozer {
  #refusal: CliError | undefined;

  constructor(
    private readonly api: Api,
    private readonly changes: FindingChanges,
    private readonly until: number,
  ) {}

  async snooze(id: string): Promise<Finding> {
    const before = this.#refusal ? undefined : await getFinding(this.api, id);
    if (!before || this.#refusal) throw this.#refusal;
    const changes = { ...this.changes, snoozed_until: new Date(this.until).toISOString() };
    const failure = await updateFinding(this.api, id, changes, before).then(() => undefined, toCliError);
    if (failure && failure.exit !== Exit.unknownOutcome && failure.code !== "not_applied") throw failure;

    // Ctrl-C must not leave an endless snooze behind.
    const api = this.api.quietly.with({ signal: undefined });
    const after = await getFinding(api, id).catch(toCliError);
    if (after instanceof CliError) {
      throw await undo(api, before, `the end of the snooze could not be read back (${after.message})`);
    }
    const isAsBefore = after.status === before.status && after.snoozed_until === before.snoozed_until;
    if (this.#holds(after)) {
      if (failure?.code === "not_applied") throw failure;
      return after;
    }
    if (failure && isAsBefore) throw failure;

    this.#refusal = notKept("not sent, since the platform did not keep the end of an earlier snooze");
    const problem = `the platform did not keep the end of the snooze (it has ${after.snoozed_until ?? "none"})`;
    // Any other old status is sent again even if it still shows, since that read may be behind.
    if (isAsBefore && before.status === "snoozed") throw notKept(`${problem}, so ${id} is snoozed as before`);
    throw await undo(api, before, problem);
  }

  /** A platform that keeps only the date ends the snooze early, which is safe. */
  #holds({ status, snoozed_until }: Finding): boolean {
    const end = timeOf(snoozed_until) ?? Number.NaN;
    const isThatDay = end === this.until - (this.until % DAY_MS) && end > this.api.options.clock.now();
    return status === "snoozed" && (Math.abs(end - this.until) < SLACK_MS || isThatDay);
  }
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
