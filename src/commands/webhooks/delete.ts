import { deleteWebhook, peekWebhook } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { forgetSecret } from "../../domain/webhooks/steps/account-copy.ts";
import { fixIfUnknown } from "../../errors.ts";

export default defineCommand({
  summary: "Delete a webhook",
  about:
    "Also erases the secret that this account keeps for it. To pause one, use `webhooks update --disable`.",
  effect: "destroy",
  scopes: ["webhooks:write"],
  operations: ["webhooks.delete", "webhooks.get"],
  input: { id: webhooks.argument, yes: flag.yes },
  examples: ["pentestctl webhooks delete wh_af9e3081 --yes"],

  async run(context, input) {
    const { ask, say, out } = context;
    ask.requireConsent(input.yes, "deleting a webhook");
    const session = await connect(context);
    const { api, announce, command } = session;
    const { id, record } = await chooseRecord(context, api, webhooks.catalog, input.id);
    const webhook = input.yes ? undefined : (record ?? (await peekWebhook(api, id)));
    announce();
    await ask.consent(input.yes, `Delete the webhook to ${webhook?.url ?? id}?`);

    await deleteWebhook(api, id).catch(fixIfUnknown(command("webhooks", "get", id)));
    await forgetSecret(context, session, id);
    say.done(`Deleted the webhook ${id}`);
    if (out.isJson) await out.record({ id, deleted: true });
  },
});
