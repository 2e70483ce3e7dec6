import {
  createWebhook,
  deleteWebhook,
  eventsOf,
  identityOf,
  isEnabled,
  listWebhooks,
  updateWebhook,
  type WebhookFields,
} from "../../../api/webhooks.ts";
import { secureSecret } from "../../../cli/steps/new-secret.ts";
import { ignoringGone, usageError } from "../../../errors.ts";
import { parseEndpoint } from "../../../input/address.ts";
import { textsIn } from "../../../input/json.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { union, without } from "../../../input/sets.ts";
import { normalUrl } from "../../../input/url.ts";
import { EVENT_NAMES, spellEvent, TEST_EVENT } from "../../webhooks/events.ts";
import { SUBSCRIPTION_FLAGS } from "../../webhooks/flags.ts";
import { createOf } from "../../webhooks/pending.ts";
import { webhooks } from "../../webhooks/resources.ts";
import { forgetSecret } from "../../webhooks/steps/account-copy.ts";
import { MAKING_WEBHOOKS, secretRequest } from "../../webhooks/steps/issuing.ts";
import { UNIT } from "./assets.ts";
import { IDENTITY, keyOf, keysOf, kindOf } from "./declare.ts";
import type { Kind, Resolving } from "./kind.ts";
import { ledgerOf, prepareSecrets, reportSecrets, WEBHOOK_SECRETS } from "./webhook-secrets.ts";

/** An event that is newer than this tool is taken for real once the platform shows it. */
async function requireKnownEvent(name: string, { planner }: Resolving): Promise<string> {
  const ours: string[] = ["*", ...EVENT_NAMES];
  if (ours.includes(name)) return name;
  const known = union(ours, (await planner.rows(webhookKind)).flatMap(eventsOf));
  if (known.includes(name)) return name;
  if (name === TEST_EVENT) throw usageError(`${name} cannot be subscribed to; every webhook gets it`);
  throw usageError(
    `unknown event "${name.slice(0, 60)}"${didYouMean(name, known)}`,
    "see them with: pentestctl webhooks events",
  );
}

export const webhookKind: Kind = kindOf(webhooks, {
  key: "webhooks",
  fields: {
    ...keysOf({ url: SUBSCRIPTION_FLAGS.url }, { ...IDENTITY, read: parseEndpoint, isUrl: true }),
    events: keyOf(SUBSCRIPTION_FLAGS.events, {
      field: "events",
      isRequired: "always",
      notEmpty: '"*" stands for all',
      read: spellEvent,
      resolve: requireKnownEvent,
      of: eventsOf,
      isRespelled: ({ old, new: sent }) =>
        String(sent) === "*" && without<string>(EVENT_NAMES, textsIn(old)).length === 0,
    }),
    active: {
      help: "Whether it sends events",
      field: "is_active",
      type: "boolean",
      default: true,
      of: isEnabled,
    },
    business_unit: {
      ...UNIT,
      help: "Send only this business unit's events (Enterprise plan)",
      nullMeans: "the whole workspace",
    },
  },
  operations: ["webhooks.get"],
  spelling: normalUrl,
  variant: "business_unit",
  identity: (url, business_unit) => identityOf({ url, business_unit }),
  list: listWebhooks,
  complete({ wanted }) {
    wanted.events = eventsOf({ events: textsIn(wanted.events) });
  },

  lock: MAKING_WEBHOOKS,
  secrets: WEBHOOK_SECRETS,
  prepare: prepareSecrets,
  report: reportSecrets,

  async create(job, step, fields: WebhookFields) {
    const { context, session, writer: api, handover } = job;
    if (!handover) throw new Error("no place for the secret");
    const request = secretRequest(context, session, { heading: "Created webhook", url: step.name });
    const { record } = await ledgerOf(job).during(createOf(fields, step.siblings, api), () =>
      secureSecret(context, handover, {
        ...request,
        async send() {
          const issued = await createWebhook(api, fields);
          if (typeof issued.record.id === "string") step.id = issued.record.id;
          return issued;
        },
        variables(made) {
          // A command that stores by id would put each secret over the last.
          if (!step.id) throw new Error("the answer has no id to tell whose it is");
          return request.variables?.(made) ?? {};
        },
        onLostAnswer: async (error) => error,
      }),
    );
    return record;
  },

  update: ({ writer }, { id = "", record }, fields) => updateWebhook(writer, id, fields, record),

  async delete({ context, session, writer }, { id = "" }) {
    await deleteWebhook(writer, id).catch(ignoringGone);
    await forgetSecret(context, session, id);
  },
});
