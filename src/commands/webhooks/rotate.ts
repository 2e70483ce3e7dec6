import { getWebhook, peekWebhook, rotateWebhookSecret } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import {
  backUpOtherSecret,
  KEEP_FLAGS,
  keepWords,
  obtainSecret,
  planHandover,
  reserveFile,
} from "../../cli/steps/new-secret.ts";
import { Exit, failedWith, toCliError } from "../../errors.ts";
import { watch } from "../../http/read-back.ts";
import { keepInAccount } from "./parts/kept-secret.ts";
import { webhookDetail, webhooks } from "./parts/resource.ts";

/** Reaches back to deliveries that were being retried, and allows for a clock that is off. */
const GAP_MARGIN_MS = 5 * 60_000;

export default defineCommand({
  summary: "Replace a webhook's signing secret",
  about:
    "The old secret ends at once, so the receiver refuses deliveries until it has the new one. " +
    "`webhooks resend --failed` recovers those. --secret-file may name the file with the old secret.",
  effect: "destroy",
  scopes: ["webhooks:write"],
  operations: ["PATCH /webhooks/{webhookId}", "GET /webhooks/{webhookId}"],
  input: { id: webhooks.argument, ...KEEP_FLAGS, yes: flag.yes },
  examples: [
    "pentestctl webhooks rotate wh_af9e3081 --yes",
    "pentestctl webhooks rotate wh_af9e3081 --secret-file hook.secret --yes",
  ],

  async run(context, input) {
    const { ask, say, clock } = context;
    ask.requireConsent(input.yes, "rotating a secret");
    const handover = await planHandover(context, input, { replace: true });
    const session = await connect(context);
    const { api, command } = session;
    const { id, record } = await chooseRecord(context, api, webhooks.catalog, input.id);
    const shown = input.yes ? undefined : (record ?? (await peekWebhook(api, id)));

    session.announce();
    say.note("The old secret ends at once: deliveries fail until the receiver has the new one.");
    await ask.consent(input.yes, `Rotate the secret of ${shown?.url ?? id}?`);
    // Held until the secret is stored: of two rotations at once, the later one must also be stored last.
    await session.takeTurn(`rotating the secret of ${id}`);
    await reserveFile(context, handover);
    const before = await peekWebhook(api, id);
    await backUpOtherSecret(context, input, before?.secret_prefix ?? "whsec_");
    const since = new Date(clock.now() - GAP_MARGIN_MS).toISOString().replace(/\.\d+/, "");
    const sayHowToRecover = (): void => {
      say.note("Once the receiver has the new secret, recover what it refused:");
      say.line(`  ${command("webhooks", "resend", id, "--failed", "--since", since)}`, "strong");
    };
    const confirm =
      before &&
      (await watch(api, {
        before,
        read: (reader) => getWebhook(reader, id),
        shows: (now, earlier) => now.secret_prefix !== earlier.secret_prefix,
      }));
    await obtainSecret(context, handover, {
      noun: "webhook",
      send: () => rotateWebhookSecret(api, id),
      complete: (record) => webhooks.complete(api, record),
      view: (record) => webhookDetail(record, "Rotated the secret of"),
      keep: keepInAccount(context, session),
      async onLostAnswer(error) {
        const message = (await confirm?.())
          ? `the secret of ${id} was rotated, but the answer with the new one was lost`
          : error.message;
        return error.with({ message, fix: command("webhooks", "rotate", id, ...keepWords(input), "--yes") });
      },
    }).catch((error: unknown) => {
      if (failedWith(error, Exit.unknownOutcome) || toCliError(error).code === "secret_not_delivered") {
        sayHowToRecover();
      }
      throw error;
    });
    sayHowToRecover();
  },
});
