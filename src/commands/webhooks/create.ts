import { createWebhook, listWebhooks } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import {
  KEEP_FLAGS,
  keepWords,
  obtainSecret,
  planHandover,
  watchForNew,
} from "../../cli/steps/new-secret.ts";
import { parseEndpoint } from "../../input/address.ts";
import { explainPlanLimit, resolveUnit } from "../assets/parts/business-unit.ts";
import { keepInAccount } from "./parts/kept-secret.ts";
import { webhookDetail, webhooks } from "./parts/resource.ts";
import { eventChoices, SUBSCRIPTION_FLAGS } from "./parts/subscription.ts";

export default defineCommand({
  summary: "Subscribe a URL to events",
  about:
    "The platform shows the signing secret once. A terminal displays it, a pipe gets it alone, and a stored " +
    "account keeps a copy. If it cannot be handed over, it is saved in a recovery file.",
  effect: "write",
  scopes: ["webhooks:write"],
  operations: ["POST /webhooks", "GET /webhooks"],
  input: {
    ...SUBSCRIPTION_FLAGS,
    url: flag.asked(SUBSCRIPTION_FLAGS.url),
    events: flag.asked(SUBSCRIPTION_FLAGS.events),
    inactive: flag.toggle("Create it disabled"),
    ...KEEP_FLAGS,
  },
  examples: [
    "pentestctl webhooks create --url https://hooks.example.com/pentest --events scan.completed,scan.failed",
    "pentestctl webhooks create --url https://hooks.example.com/pentest --events '*' --secret-file hook.secret",
  ],

  async run(context, input) {
    const { ask } = context;
    const handover = await planHandover(context, input, { replace: false });
    const session = await connect(context);
    const { api, command } = session;
    const fields = {
      url:
        input.url ??
        (await ask.text({ message: "Where should deliveries go?", flag: "--url" }, (url) =>
          parseEndpoint(url, "--url"),
        )),
      events:
        input.events ?? (await ask.pickMany({ message: "Which events?", flag: "--events" }, eventChoices)),
      is_active: !input.inactive,
      business_unit: await resolveUnit(context, api, input.businessUnit),
    };

    const findNew = await watchForNew(api, listWebhooks, ({ url }) => url === fields.url);
    session.announce();
    await obtainSecret(context, handover, {
      noun: "webhook",
      send: () => createWebhook(api, fields).catch(explainPlanLimit(input.businessUnit)),
      complete: (record) => webhooks.complete(api, record),
      view: (record) => webhookDetail(record, "Created webhook"),
      keep: keepInAccount(context, session),
      async onLostAnswer(error) {
        const made = await findNew();
        if (!made) {
          return error.with({
            fix: `look for it with \`${command("webhooks", "list")}\`; if it is there, rotate its secret`,
          });
        }
        const message = `the webhook ${made.id} was created, but the answer with its secret was lost`;
        return error.with({
          message,
          fix: command("webhooks", "rotate", made.id, ...keepWords(input), "--yes"),
        });
      },
    });
  },
});
