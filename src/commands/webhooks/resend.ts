import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { usageError } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { Unlock } from "../../storage/locks.ts";
import { plural } from "../../terminal/words.ts";
import { deliveryArguments, READS_LOG } from "./log/flags.ts";
import { deliveryCount } from "./log/views.ts";
import { awaitReceipts } from "./resend/receipts.ts";
import { resendAll, sendByName } from "./resend/sending.ts";
import { enabledWebhooks, explainBacklog, openTarget, type Target } from "./resend/targets.ts";
import { showAttempts, showDue } from "./resend/views.ts";

const DEFAULT_MAX_WAIT_MS = 2 * 60_000;

export default defineCommand({
  summary: "Send failed deliveries again",
  about:
    "Only a failed delivery can be resent, and it stays failed afterwards. --failed goes oldest first, one " +
    "at a time. It skips what this machine has resent before, and events that the log shows were recovered. " +
    "A delivery that you name is always sent.",
  operations: ["deliveries.resend"],
  input: {
    id: { ...webhooks.argument, unless: ["all"] },
    deliveries: flag.requiredUnless(["failed", "all"], deliveryArguments("The deliveries to send again")),
    all: flag.toggle("Resend for every enabled webhook", {
      needs: ["failed"],
      operations: ["webhooks.list"],
    }),
    failed: flag.toggle("Resend every failed delivery", { needs: ["since"], ...READS_LOG }),
    since: flag.time("Only deliveries created since this date, time or age, such as 2h", {
      alias: "from",
      needs: ["failed"],
    }),
    wait: flag.toggle("Wait for the receiver, and exit 3 unless it accepts each", READS_LOG),
    maxWait: flag.duration("Stop waiting after this long, such as 10m; 2m if left out", { needs: ["wait"] }),
    dryRun: flag.dryRun,
    yes: flag.yes,
  },
  examples: [
    "pentestctl webhooks resend wh_af9e3081 --failed --from 2h --yes",
    "pentestctl webhooks resend --all --failed --from 2h --wait --yes",
  ],

  async run(context, input) {
    const { ask, say } = context;
    const { all, failed, wait, maxWait = DEFAULT_MAX_WAIT_MS, dryRun, yes } = input;
    if (all && input.id) throw usageError("name a webhook or give --all, not both");
    if (failed && input.deliveries.length > 0)
      throw usageError("name the deliveries or give --failed, not both");
    if (maxWait === 0) throw usageError("--max-wait must be longer than 0");
    ask.requireConsent(yes || dryRun || !failed, "resending in bulk");
    const session = await connect(context);
    const named = all ? undefined : (await chooseRecord(context, session.api, webhooks.catalog, input.id)).id;
    const ids = named === undefined ? await enabledWebhooks(context, session) : [named];

    // The locks are taken before the log is read, so that this run sees all that another has resent.
    const locks: Unlock[] = [];
    for (const id of dryRun ? [] : ids) locks.push(await session.lock(`resending deliveries of ${id}`));
    const targets: Target[] = [];
    // One of several webhooks may be deleted meanwhile, and then has nothing to resend.
    const options = { ...input, mayBeGone: ids.length > 1 };
    for (const id of ids) targets.push(await openTarget(context, session.api, id, options));
    explainBacklog(context, targets, { wait: wait && !dryRun });
    if (dryRun) {
      const unsure = targets.flatMap((target) => target.backlog.unconfirmed.map((row) => ({ target, row })));
      const message = `it is unknown whether an earlier run resent ${deliveryCount(unsure.length)}`;
      if (unsure.length > 0) say.warn(message, sendByName(session, unsure));
      return showDue(context, targets, input);
    }

    const counts = targets.map(({ backlog }) => backlog.due.length).filter(Boolean);
    if (counts.length > 0) {
      const where = all ? ` to ${plural(counts.length, "webhook")}` : "";
      session.announce();
      await ask.consent(yes || !failed, `Resend ${deliveryCount(counts.reduce((a, b) => a + b))}${where}?`);
    }
    context.holdInterrupts("Starting nothing new.");
    const attempts = await resendAll(context, session, targets);
    for (const unlock of locks) unlock();
    const waited = wait ? await awaitReceipts(context, session, { targets, attempts, maxWait }) : undefined;
    await showAttempts(context, [...attempts, ...(waited?.stillOpen ?? [])], input);
    throwIfAnyFailed(attempts, "resends");
    if (waited?.failure) throw waited.failure;
  },
});
