import { getWebhook } from "../../api/webhooks.ts";
import { defineCommand } from "../command.ts";
import { pickWebhook } from "../pickers.ts";
import { connect } from "../session.ts";
import { webhookDetail, webhookId } from "./shared.ts";

export default defineCommand({
  input: { id: webhookId },
  examples: ["pentestctl webhooks get wh_af9e3081"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const webhook = await getWebhook(api, id ?? (await pickWebhook(context, api)));
    await context.out.record(webhook, webhookDetail(webhook));
  },
});
