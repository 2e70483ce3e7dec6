import { updateWebhook, type WebhookFields } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { explainPlanLimit, resolveUnit } from "../../domain/assets/flags/business-unit.ts";
import { SUBSCRIPTION_FLAGS } from "../../domain/webhooks/flags.ts";
import { webhookDetail, webhooks } from "../../domain/webhooks/resources.ts";
import { fixIfUnknown, usageError } from "../../errors.ts";

export default defineCommand({
  summary: "Enable or disable a webhook, or change its URL, events or business unit",
  about: "Give at least one flag; only what you name changes. --events replaces the whole list.",
  scopes: ["webhooks:write"],
  operations: ["webhooks.update", "webhooks.get"],
  input: {
    id: webhooks.argument,
    ...SUBSCRIPTION_FLAGS,
    orgWide: flag.toggle("Drop the business unit, and send the whole workspace's events", {
      alias: "noBusinessUnit",
      conflicts: ["businessUnit"],
    }),
    enable: flag.toggle("Start sending events again"),
    disable: flag.toggle("Stop sending events, but keep the webhook", { conflicts: ["enable"] }),
  },
  examples: ["pentestctl webhooks update wh_af9e3081 --events '*' --enable"],

  async run(context, input) {
    const fields: WebhookFields = {
      url: input.url,
      events: input.events,
      is_active: input.enable || (input.disable ? false : undefined),
      business_unit: input.orgWide ? null : input.businessUnit,
    };
    if (Object.values(fields).every((value) => value === undefined)) {
      throw usageError(
        "nothing to change; give --url, --events, --enable, --disable, --business-unit or --no-business-unit",
      );
    }
    const { api, announce, command } = await connect(context);
    const { id } = await chooseRecord(context, api, webhooks.catalog, input.id);
    fields.business_unit &&= await resolveUnit(context, api, fields.business_unit);
    announce();
    const webhook = await updateWebhook(api, id, fields)
      .catch(fixIfUnknown(command("webhooks", "get", id)))
      .catch(explainPlanLimit(input.businessUnit));
    await context.out.record(webhooks.complete(api, webhook), webhookDetail(webhook, "Updated webhook"));
  },
});
