import { PROVIDER_NAMES, type TicketTarget } from "../../api/tickets.ts";
import type { Context } from "../../cli/context.ts";
import type { Session } from "../../cli/session.ts";
import type { Unlock } from "../../storage/locks.ts";
import { cachedReader } from "../vulnerabilities/flags.ts";
import type { Rules } from "../vulnerabilities/model.ts";
import type { Reader } from "../vulnerabilities/reader.ts";
import { PushLedger } from "./ledger.ts";
import { markRepeats } from "./live-ticket.ts";
import type { Planned } from "./plan.ts";
import { dueIn, type Pushed, type PushOptions, pushTickets } from "./pusher.ts";

// The steps that keep a flaw to one ticket, for `tickets push` and `triage`.

export interface RepeatCheck {
  target: TicketTarget;
  rules: Rules;
  /** Whether a finding that a decision covers is skipped. */
  skipsCovered: boolean;
  /** Nothing will be pushed, so a push that may still land does not count. */
  onlyLists?: boolean;
}

/** Marks each new ticket of a plan that its vulnerability does not need. */
export async function checkRepeats(
  { settings, progress }: Context,
  reader: Reader,
  plan: Planned[],
  { target, rules, skipsCovered, onlyLists }: RepeatCheck,
): Promise<void> {
  if (!rules.skipRepeats && !rules.carryTriage) return;
  const inDoubt = onlyLists
    ? new Set<string>()
    : new PushLedger(settings.configFolder, reader.api, target).inDoubt();
  const options = { target, inDoubt, skipsCovered: skipsCovered && rules.carryTriage };
  await progress.during("Looking for their tickets", () => markRepeats(reader, rules, plan, options));
}

/** Keeps other runs on this machine from pushing, which would make the plan stale. */
export const pushLock = (session: Session, { provider }: TicketTarget): Promise<Unlock> =>
  session.lock(`pushing tickets to ${PROVIDER_NAMES[provider]}`);

/** Pushes what is due in a plan, under the lock. */
export async function carryOut(
  context: Context,
  session: Session,
  plan: Planned[],
  options: RepeatCheck & Omit<PushOptions, "ledger">,
): Promise<Pushed[]> {
  const { say, progress, settings } = context;
  const { api } = session;
  const { target, only, isApproved } = options;
  const due = dueIn(plan, only);
  const unlock = due.length > 0 ? await pushLock(session, target) : undefined;
  const ledger = new PushLedger(settings.configFolder, api, target);
  try {
    if (isApproved && due.length > 0) {
      // Scans and decisions may have come while a person was reading the plan.
      for (const { input } of due) Object.assign(input, { vulnerability: undefined, isMatch: undefined });
      await checkRepeats(context, cachedReader(context, api), due, options);
    }
    context.holdInterrupts("Starting nothing new; waiting for the pushes that are under way.");
    return await progress.counting("Pushing", (report) =>
      pushTickets(api, plan, { ...options, ledger }, report),
    );
  } finally {
    if (unlock) ledger.close();
    unlock?.();
    if (ledger.problem) say.warn(`later runs will not know of a push that may still land: ${ledger.problem}`);
  }
}
