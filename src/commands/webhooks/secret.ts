import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { PRINTS_SECRET, printSecret } from "../../cli/steps/stored-secret.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { checkedSecret } from "../../domain/webhooks/steps/account-copy.ts";

export default defineCommand({
  summary: "Print the signing secret that this account keeps",
  about:
    "An account keeps the secret of each webhook that it created or rotated without --secret-file or " +
    "--secret-cmd. Where the webhook can be read, the secret is checked against it first.",
  effect: "read",
  scopes: [],
  operations: ["webhooks.get"],
  ...PRINTS_SECRET,
  input: { id: webhooks.argument },
  examples: ["pentestctl webhooks secret wh_af9e3081"],

  async run(context, input) {
    const session = await connect(context);
    const { id } = await chooseRecord(context, session.api, webhooks.catalog, input.id);
    const secret = await checkedSecret(session, id);
    await printSecret(context, secret, { id, secret });
  },
});
