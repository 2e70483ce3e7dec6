import type { Delivery } from "../../api/webhooks.ts";
import { union } from "../../auth/scopes.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { Exit, failedWith, usageError } from "../../errors.ts";
import { type Backlog, Resender } from "../../features/webhooks/resend.ts";
import { type BatchItem, outcomeOfFailure, runBatch, throwIfAnyFailed } from "../../http/batch.ts";
import { parseReference } from "../../input/reference.ts";
import { splitList } from "../../input/values.ts";
import type { ListView } from "../../terminal/view.ts";
import { plural } from "../../terminal/words.ts";
import { deliveryList } from "./parts/delivery-views.ts";
import { webhooks } from "./parts/resource.ts";

type Item = BatchItem<Delivery, boolean>;

const deliveries = (count: number): string => plural(count, "delivery", "deliveries");

export default defineCommand({
  summary: "Send failed deliveries again",
  about:
    "Only a failed delivery can be resent, and it stays failed afterwards. --failed goes oldest first, one " +
    "at a time, and skips those that this machine has resent before. A delivery that you name is always sent.",
  effect: "write",
  scopes: ["webhooks:write"],
  operations: ["POST /webhooks/{webhookId}/deliveries/{deliveryId}/resend"],
  input: {
    id: webhooks.argument,
    deliveries: flag.requiredUnless(
      ["failed"],
      flag.argument(
        flag.several("delivery", "The deliveries to send again", (typed, name) =>
          union(splitList(typed, name).map((one) => parseReference(one, "delivery"))),
        ),
      ),
    ),
    failed: flag.toggle("Send all that failed again", {
      needs: ["since"],
      scopes: [{ scope: "webhooks:read" }],
      operations: ["GET /webhooks/{webhookId}/deliveries"],
    }),
    since: flag.time("Only deliveries created since this time, or age such as 2h", { needs: ["failed"] }),
    dryRun: flag.dryRun,
    yes: flag.yes,
  },
  examples: ["pentestctl webhooks resend wh_af9e3081 --failed --since 2h --yes"],

  async run(context, input) {
    const { ask, say, out, progress, settings } = context;
    const { failed, since, dryRun, yes } = input;
    if (failed && input.deliveries.length > 0)
      throw usageError("name the deliveries or give --failed, not both");
    ask.requireConsent(yes || dryRun || !failed, "resending in bulk");
    const { api, announce, command, takeTurn } = await connect(context);
    const { id } = await chooseRecord(context, api, webhooks.catalog, input.id);
    const resender = new Resender(api, id, settings.configFolder);
    const { due, unconfirmed } =
      since === undefined
        ? { due: input.deliveries.map((name) => ({ id: name })), unconfirmed: [] }
        : await readBacklog(context, resender, since);
    const sendAgain = (unsure: Delivery[]): string =>
      `if \`${command("webhooks", "deliveries", id)}\` shows no new delivery for it, send it by name: ${command("webhooks", "resend", id, ...unsure.map((delivery) => delivery.id))}`;
    if (dryRun && unconfirmed.length > 0) {
      say.warn(
        `it is unknown whether an earlier run resent ${deliveries(unconfirmed.length)}`,
        sendAgain(unconfirmed),
      );
    }
    if (dryRun || due.length + unconfirmed.length === 0) {
      return out.list(due, { ...deliveryList, empty: "Nothing to resend." });
    }

    announce();
    await ask.consent(yes || !failed || due.length === 0, `Resend ${deliveries(due.length)}?`);
    await takeTurn(`resending deliveries of ${id}`);
    context.holdInterrupts("Starting nothing new.");
    const resend = (delivery: Delivery): Promise<boolean> => resender.resend(delivery.id, !failed);
    const items = await progress.counting("Resending", (onProgress) =>
      runBatch([...unconfirmed, ...due], { concurrency: 1, onProgress }, resend),
    );
    const unsure = items.filter(({ error }) => failedWith(error, Exit.unknownOutcome));
    const fix = sendAgain(unsure.map((item) => item.input));
    for (const item of unsure) item.error = item.error?.with({ fix });
    await out.list(items, view, (item: Item) => ({
      delivery_id: item.input.id,
      outcome: outcomeOf(item),
      event_type: item.input.event_type,
      error: item.error,
    }));
    throwIfAnyFailed(items, "resends");
  },
});

async function readBacklog({ say }: Context, resender: Resender, since: number): Promise<Backlog> {
  const backlog = await resender.backlog(since);
  const { alreadyResent, stillRetrying } = backlog;
  if (alreadyResent > 0) {
    say.note(`Skipping ${deliveries(alreadyResent)} that this machine has already resent.`);
  }
  if (stillRetrying > 0) {
    say.note(
      `The platform is still trying ${deliveries(stillRetrying)}; run this again if any of those fails.`,
    );
  }
  return backlog;
}

function outcomeOf({ value, error, started }: Item): string {
  if (error) return outcomeOfFailure(error, started);
  return value ? "resent" : "skipped";
}

const view: ListView<Item> = {
  columns: [
    { header: "ID", value: ({ input }) => input.id, kind: "id" },
    { header: "Outcome", value: outcomeOf, kind: "state" },
    { header: "Event", value: ({ input }) => input.event_type, optional: true },
    { header: "Error", value: ({ error }) => error?.message },
  ],
};
