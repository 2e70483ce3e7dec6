import { DELIVERY_STATUSES, getDelivery } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { LIST_FLAGS, limitOf, SCREENFUL, showPages } from "../../cli/steps/listing.ts";
import { type CliError, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { didYouMean } from "../../input/near-match.ts";
import { LiveList } from "../../terminal/live.ts";
import { eventName } from "./events/flags.ts";
import { DELIVERED_EVENTS, isDeliveredEvent } from "./events/types.ts";
import { type DeliveryFilter, filterDeliveries, followDeliveries } from "./log/deliveries.ts";
import { deliveryDetail, deliveryList } from "./log/views.ts";
import { webhooks } from "./resource.ts";

export default defineCommand({
  summary: "List a webhook's deliveries, or show one",
  about: "Lists deliveries, newest first, or shows one with its payload and the receiver's answer.",
  effect: "read",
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
    if (input.follow)
      return follow(context, api, id, input.all ? Infinity : (input.limit ?? SCREENFUL), filter);
    if (input.delivery) {
      const delivery = await getDelivery(api, id, input.delivery);
      return context.out.record(delivery, deliveryDetail(delivery));
    }
    await showPages(context, filterDeliveries(api, id, filter, limit), deliveryList);
  },
});

/** A name that we have never seen is a new event if the log has it, and otherwise a typing mistake. */
async function requireEvent(api: Api, id: string, event: string): Promise<void> {
  if (isDeliveredEvent(event) || (await filterDeliveries(api, id, { event }, 1).all()).length > 0) return;
  throw usageError(
    `unknown event "${event}", and no delivery of ${id} has it${didYouMean(event, DELIVERED_EVENTS)}`,
  );
}

async function follow(
  context: Context,
  api: Api,
  id: string,
  limit: number,
  filter: DeliveryFilter,
): Promise<void> {
  const { out, say } = context;
  const lines = await LiveList.open(out, deliveryList.columns);
  context.holdInterrupts();
  say.note("Following deliveries, oldest first. Ctrl-C stops.", "muted");
  // A spinner for every slow poll would only flicker.
  const onTrouble = ({ message }: CliError): void => say.warn(`will keep trying: ${message}`);
  for await (const delivery of followDeliveries(api.with({ track: undefined }), id, {
    limit,
    filter,
    onTrouble,
  })) {
    if (!(await lines.add(delivery))) return;
  }
}
