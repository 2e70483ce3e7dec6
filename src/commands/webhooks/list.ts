import { listWebhooks, type Webhook } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import type { ListView } from "../../terminal/view.ts";
import { healthOf } from "./parts/subscription.ts";

export default defineCommand({
  about: "A webhook is `failing` if its last delivery attempt failed.",
  input: LIST_FLAGS,
  examples: ["pentestctl webhooks list"],

  async run(context, input) {
    const limit = limitOf(input);
    const { api } = await connect(context);
    await showSome(context, await listWebhooks(api), limit, view);
  },
});

const view: ListView<Webhook> = {
  empty: "No webhooks yet. Make one with: pentestctl webhooks create",
  columns: [
    { header: "ID", value: (webhook) => webhook.id, kind: "id" },
    { header: "State", value: healthOf, kind: "state" },
    { header: "URL", value: (webhook) => webhook.url, kind: "url" },
    { header: "Events", value: (webhook) => webhook.events },
    { header: "Unit", value: (webhook) => webhook.business_unit, optional: true },
    { header: "Last success", value: (webhook) => webhook.last_success_at, kind: "time", optional: true },
    { header: "Last failure", value: (webhook) => webhook.last_failure_at, kind: "time", optional: true },
  ],
};
