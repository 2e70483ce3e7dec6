import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { pickWebhook } from "../../cli/steps/picking.ts";
import { checkedSecret } from "./parts/kept-secret.ts";
import { webhookId } from "./parts/subscription.ts";

export default defineCommand({
  about:
    "An account keeps the secret of each webhook that it created or rotated without --secret-file or " +
    "--secret-cmd. Where the webhook can be read, the secret is checked against it first.",
  input: { id: webhookId },
  examples: ["pentestctl webhooks secret wh_af9e3081"],

  async run(context, input) {
    const { out, system } = context;
    const session = await connect(context);
    const id = input.id ?? (await pickWebhook(context, session.api));
    const secret = await checkedSecret(session, id);
    if (out.isJson) return out.record({ id, secret });
    await out.write(system.stdout.isTTY ? `${secret}\n` : secret);
  },
});
