import { updateWebhook, type WebhookFields } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { pickWebhook } from "../../cli/steps/picking.ts";
import { usageError } from "../../errors.ts";
import { explainPlanLimit, resolveUnit } from "../assets/parts/business-unit.ts";
import { SUBSCRIPTION_FLAGS, webhookDetail, webhookId } from "./parts/subscription.ts";

export default defineCommand({
  about: "Changes only what you name. --events replaces the whole list.",
  input: {
    id: webhookId,
    ...SUBSCRIPTION_FLAGS,
    orgWide: flag.toggle("Drop the business unit, and send the whole workspace's events"),
    enable: flag.toggle("Start sending again"),
    disable: flag.toggle("Stop sending, and keep the webhook"),
  },
  examples: ["pentestctl webhooks update wh_af9e3081 --events '*' --enable"],

  async run(context, input) {
    flag.atMostOne(input, "enable", "disable");
    flag.atMostOne(input, "businessUnit", "orgWide");
    const fields: WebhookFields = {
      url: input.url,
      events: input.events,
      is_active: input.enable || (input.disable ? false : undefined),
      business_unit: input.orgWide ? null : input.businessUnit,
    };
    if (Object.values(fields).every((value) => value === undefined)) {
      throw usageError(
        "nothing to change; give --url, --events, --enable, --disable, --business-unit or --org-wide",
      );
    }
    const { api, announce, command } = await connect(context);
    const id = input.id ?? (await pickWebhook(context, api));
    fields.business_unit &&= await resolveUnit(context, api, fields.business_unit);
    announce();
    const webhook = await updateWebhook(api, id, fields, command("webhooks", "get", id)).catch(
      explainPlanLimit(input.businessUnit),
    );
    await context.out.record(webhook, webhookDetail(webhook, "Updated webhook"));
  },
});
