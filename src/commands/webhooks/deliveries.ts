import { DELIVERY_STATUSES, type Delivery, getDelivery } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { LIST_FLAGS, limitOf, SCREENFUL, showPages } from "../../cli/steps/listing.ts";
import { DELIVERED_EVENTS, isDeliveredEvent } from "../../domain/webhooks/events.ts";
import { eventName } from "../../domain/webhooks/flags.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { Exit, failedWith, ignoring, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { poll } from "../../http/polling.ts";
import { didYouMean } from "../../input/near-match.ts";
import { LiveList } from "../../terminal/live.ts";
import { type DeliveryFilter, LogTail, matchesFilter, POLL_EVERY_MS, searchLog } from "./log/reader.ts";
import { deliveryDetail, deliveryList } from "./log/views.ts";

export default defineCommand({
  summary: "List a webhook's deliveries, or show one",
  about: "Lists deliveries, newest first, or shows one with its payload and the receiver's answer.",
  operations: ["deliveries.list", "deliveries.get"],
  input: {
    id: webhooks.argument,
    delivery: flag.argument(flag.reference("delivery", "One delivery, to see in full")),
    status: flag.choice("status", "Only deliveries with this status", DELIVERY_STATUSES),
    event: eventName("Only deliveries of this one event", { alias: "events" }),
    since: flag.time("Only deliveries created since this date, time or age, such as 2h", { alias: "from" }),
    follow: flag.toggle("Keep running, and print each new delivery and each change", { short: "-f" }),
    ...LIST_FLAGS,
  },
  examples: [
    "pentestctl webhooks deliveries wh_af9e3081 --status failed",
    "pentestctl webhooks deliveries wh_af9e3081 --events scan.completed --from 2d",
    "pentestctl webhooks deliveries wh_af9e3081 --follow",
  ],

  async run(context, input) {
    const limit = limitOf(context);
    const { status, event, since } = input;
    const filter = { status, event, since };
    if (input.delivery && (input.follow || status || event || since !== undefined)) {
      throw usageError("--follow and the filters are for the list, not for one delivery");
    }
    const { api } = await connect(context);
    const { id } = await chooseRecord(context, api, webhooks.catalog, input.id);
    if (event) await requireEvent(api, id, event);
    if (input.follow) {
      // A spinner for every slow poll would only flicker.
      const silent = api.with({ track: undefined });
      return follow(context, silent, id, filter, input.all ? Infinity : (input.limit ?? SCREENFUL));
    }
    if (input.delivery) {
      const delivery = await getDelivery(api, id, input.delivery);
      return context.out.record(delivery, deliveryDetail(delivery));
    }
    await showPages(context, searchLog(api, id, filter, limit), deliveryList);
  },
});

/** A name that we have never seen is a new event if the log has it, and otherwise a typing mistake. */
async function requireEvent(api: Api, id: string, event: string): Promise<void> {
  if (isDeliveredEvent(event) || (await searchLog(api, id, { event }, 1).all()).length > 0) return;
  throw usageError(
    `unknown event "${event}", and no delivery of ${id} has it${didYouMean(event, DELIVERED_EVENTS)}`,
  );
}

/** Prints the list oldest first, and then each delivery that is new or has changed, until Ctrl-C. */
async function follow(
  context: Context,
  api: Api,
  id: string,
  filter: DeliveryFilter,
  limit: number,
): Promise<void> {
  const { out, say } = context;
  const lines = await LiveList.open(out, deliveryList.columns);
  const print = async (rows: Delivery[]): Promise<void> => {
    for (const row of rows) if (matchesFilter(row, filter) && !out.closed) await lines.add(row);
  };
  context.holdInterrupts();
  say.note("Following deliveries, oldest first. Ctrl-C stops.", "muted");
  const tail = await LogTail.withUnfinished(api, id);
  // The list is read second, so that a change between the two reads is in it or in the first poll.
  await print(tail.markRead((await searchLog(api, id, filter, limit).all()).reverse()));
  if (out.closed) return;

  let isFailing = false;
  await poll(api, { pauseMs: () => POLL_EVERY_MS, startsWithPause: true }, async () => {
    try {
      await print(await tail.readChanges(api));
      isFailing = false;
    } catch (error) {
      if (!failedWith(error, Exit.temporary)) throw error;
      if (!isFailing) say.warn(`will keep trying: ${error.message}`);
      isFailing = true;
    }
    return out.closed;
  }).catch(ignoring(Exit.interrupted));
}
