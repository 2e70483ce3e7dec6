import { createWebhook, eventsOf, identityOf, listWebhooks } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { obtainSecret } from "../../cli/steps/new-secret.ts";
import { planHandover } from "../../cli/steps/secret-place.ts";
import { explainPlanLimit, resolveUnit } from "../../domain/assets/flags/business-unit.ts";
import { eventChoices, SUBSCRIPTION_FLAGS } from "../../domain/webhooks/flags.ts";
import { createOf, mayBeMadeBy } from "../../domain/webhooks/pending.ts";
import {
  KEEP_WEBHOOK_FLAGS,
  MAKING_WEBHOOKS,
  rotateCommand,
  secretRequest,
} from "../../domain/webhooks/steps/issuing.ts";
import { SecretLedger } from "../../domain/webhooks/steps/ledger.ts";
import { usageError } from "../../errors.ts";
import { watchForNew } from "../../http/read-back.ts";
import { parseEndpoint } from "../../input/address.ts";

export default defineCommand({
  summary: "Create a webhook that sends events to a URL",
  about:
    "The platform shows the signing secret only once. It is printed, and in a pipe stdout has nothing else. After `login`, " +
    "a copy is stored with your token. If the secret cannot be delivered, it goes to a recovery file.\n\n" +
    "A second webhook that would send the same events to the same URL is refused. `webhooks apply` leaves it as it is.",
  operations: ["webhooks.create", "webhooks.list"],
  input: {
    ...SUBSCRIPTION_FLAGS,
    url: flag.asked(SUBSCRIPTION_FLAGS.url),
    events: flag.asked(SUBSCRIPTION_FLAGS.events),
    inactive: flag.toggle("Create it disabled, so that it sends nothing yet", { alias: "disable" }),
    ...KEEP_WEBHOOK_FLAGS,
  },
  examples: [
    "pentestctl webhooks create --url https://hooks.example.com/alerts --events scan.completed,scan.failed",
    "pentestctl webhooks create --url https://hooks.example.com/alerts --events '*' --secret-file hook.secret",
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

    await session.lock(MAKING_WEBHOOKS);
    const ledger = new SecretLedger(context, api, "optional");
    const before = await ledger.listAfterPendingCreates([fields.url]);
    const existing = before.find(
      (one) => identityOf(one) === identityOf(fields) && overlap(eventsOf(one), fields.events),
    );
    if (existing) {
      throw usageError(
        `the webhook ${existing.id} has that URL already, and a second one would send its events twice`,
        `change it with \`${command("webhooks", "update", existing.id)}\`, or get a new secret with: ${rotateCommand(session, [existing.id], input)}`,
      );
    }

    const subject = createOf(fields, before, api);
    const findNew = watchForNew(api, listWebhooks, (one) => mayBeMadeBy(one, subject), before);
    session.announce();
    await ledger.during(subject, () =>
      obtainSecret(context, handover, {
        ...secretRequest(context, session, { heading: "Created webhook", url: fields.url }),
        send: () => createWebhook(api, fields).catch(explainPlanLimit(input.businessUnit)),
        async onLostAnswer(error) {
          const made = await findNew();
          if (!made) {
            const fix = `look for it with \`${command("webhooks", "list")}\`; if it is there, rotate its secret`;
            return error.with({ fix });
          }
          const message = `the webhook ${made.id} was created, but the answer with its secret was lost`;
          return error.with({ message, fix: rotateCommand(session, [made.id], input) });
        },
      }),
    );
  },
});

const overlap = (some: string[], others: string[]): boolean =>
  [...some, ...others].includes("*") || some.some((event) => others.includes(event));
