import { defineCommand } from "../command.ts";
import { pickWebhook } from "../pickers.ts";
import { connect } from "../session.ts";
import { checkedSecret } from "./kept-secret.ts";
import { webhookId } from "./shared.ts";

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
