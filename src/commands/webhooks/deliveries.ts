import { DELIVERY_STATUSES, getDelivery, listDeliveries } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { LIST_FLAGS, limitOf, showPages } from "../../cli/steps/listing.ts";
import { type CliError, usageError } from "../../errors.ts";
import { followDeliveries } from "../../features/webhooks/deliveries.ts";
import type { Api } from "../../http/client.ts";
import { LiveList } from "../../terminal/live.ts";
import { deliveryDetail, deliveryList } from "./parts/delivery-views.ts";
import { webhooks } from "./parts/resource.ts";

export default defineCommand({
  summary: "Show what was sent to a webhook",
  about: "Lists deliveries, newest first, or shows one with its payload and the receiver's answer.",
  effect: "read",
  scopes: ["webhooks:read"],
  operations: ["GET /webhooks/{webhookId}/deliveries", "GET /webhooks/{webhookId}/deliveries/{deliveryId}"],
  input: {
    id: webhooks.argument,
    delivery: flag.argument(flag.reference("delivery", "One delivery, to see in full")),
    status: flag.choice("status", "Only deliveries with this status", DELIVERY_STATUSES),
    follow: flag.toggle("Keep running, and print each new delivery and each change"),
    ...LIST_FLAGS,
  },
  examples: [
    "pentestctl webhooks deliveries wh_af9e3081 --status failed",
    "pentestctl webhooks deliveries wh_af9e3081 --follow",
  ],

  async run(context, input) {
    const limit = limitOf(input);
    if (input.delivery && (input.follow || input.status)) {
      throw usageError("--follow and --status are for the list, not for one delivery");
    }
    const { api } = await connect(context);
    const { id } = await chooseRecord(context, api, webhooks.catalog, input.id);
    if (input.follow) return follow(context, api, id, limit, input.status);
    if (input.delivery) {
      const delivery = await getDelivery(api, id, input.delivery);
      return context.out.record(delivery, deliveryDetail(delivery));
    }
    await showPages(
      context,
      listDeliveries(api, id, { query: { status: input.status }, limit }),
      deliveryList,
    );
  },
});

async function follow(context: Context, api: Api, id: string, limit: number, status?: string): Promise<void> {
  const { out, say } = context;
  const lines = await LiveList.open(out, deliveryList.columns);
  context.holdInterrupts();
  say.note("Following deliveries, oldest first. Ctrl-C stops.", "muted");
  // A spinner for every slow poll would only flicker.
  const onTrouble = ({ message }: CliError): void => say.warn(`will keep trying: ${message}`);
  for await (const delivery of followDeliveries(api.with({ track: undefined }), id, {
    limit,
    status,
    onTrouble,
  })) {
    if (!(await lines.add(delivery))) return;
  }
}
