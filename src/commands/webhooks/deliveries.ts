import { DELIVERY_STATUSES, getDelivery, listDeliveries } from "../../api/webhooks.ts";
import { defineCommand } from "../command.ts";
import * as flag from "../flags.ts";
import { LIST_FLAGS, limitOf, showPages } from "../listing.ts";
import { pickWebhook } from "../pickers.ts";
import { connect } from "../session.ts";
import { deliveryDetail, deliveryList } from "./delivery-views.ts";
import { webhookId } from "./shared.ts";

export default defineCommand({
  about: "Lists deliveries, newest first, or shows one with its payload and the receiver's answer.",
  input: {
    id: webhookId,
    delivery: flag.argument(flag.id("delivery", "One delivery, to see in full")),
    status: flag.choice("status", "Only these", DELIVERY_STATUSES),
    ...LIST_FLAGS,
  },
  examples: ["pentestctl webhooks deliveries wh_1a2b3c4d --status failed"],

  async run(context, input) {
    const limit = limitOf(input);
    const { api } = await connect(context);
    const id = input.id ?? (await pickWebhook(context, api));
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
