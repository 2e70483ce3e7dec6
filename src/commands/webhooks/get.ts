import { getWebhook } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { pickWebhook } from "../../cli/steps/picking.ts";
import { webhookDetail, webhookId } from "./parts/subscription.ts";

export default defineCommand({
  input: { id: webhookId },
  examples: ["pentestctl webhooks get wh_af9e3081"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const webhook = await getWebhook(api, id ?? (await pickWebhook(context, api)));
    await context.out.record(webhook, webhookDetail(webhook));
  },
});
