import { listWebhooks, peekWebhook } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord, findRecords, recordArguments } from "../../cli/steps/choosing.ts";
import { obtainSecret } from "../../cli/steps/new-secret.ts";
import { planHandover } from "../../cli/steps/secret-place.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { KEEP_WEBHOOK_FLAGS, requirePlaceForEach } from "../../domain/webhooks/steps/issuing.ts";
import { usageError } from "../../errors.ts";
import { secretPath } from "../../secrets/destination.ts";
import { firstOf, plural } from "../../terminal/words.ts";
import { mayHaveRotated, type Rotation, rotate, rotateMany } from "./rotate/rotating.ts";

/** The printed `resend --since` starts this much earlier, for deliveries that were being retried and for clock skew. */
const GAP_MARGIN_MS = 5 * 60_000;

export default defineCommand({
  summary: "Replace the signing secret of one webhook, or of many",
  about:
    "The old secret stops working at once, so the receiver refuses deliveries until it has the new one. The " +
    "`webhooks resend` command that this prints recovers those. --secret-file may name the file with the old " +
    "secret. Several webhooks need --secret-dir or --secret-cmd, go one at a time, and stop at the first failure.",
  effect: "destroy",
  scopes: ["webhooks:write"],
  operations: ["webhooks.update", "webhooks.get"],
  input: {
    ids: { ...recordArguments(webhooks.catalog, "The webhooks, by id or URL"), unless: ["all"] },
    all: flag.toggle("Rotate the secret of every webhook, disabled ones too", {
      scopes: [{ scope: "webhooks:read" }],
      operations: ["webhooks.list"],
    }),
    ...KEEP_WEBHOOK_FLAGS,
    yes: flag.yes,
  },
  examples: [
    "pentestctl webhooks rotate wh_af9e3081 --yes",
    "pentestctl webhooks rotate wh_af9e3081 --secret-file hook.secret --yes",
    "pentestctl webhooks rotate --all --secret-dir secrets --yes",
    `pentestctl webhooks rotate --all --secret-cmd 'gh secret set "HOOK_$PENTESTCTL_WEBHOOK_ID"' --yes`,
  ],

  async run(context, { ids, all, yes, ...input }) {
    const { ask, say, out, clock } = context;
    if (all && ids.length > 0) throw usageError("name the webhooks or give --all, not both");
    const isMany = all || ids.length > 1;
    const doing = all ? "--all can rotate several secrets" : "this rotates several secrets";
    if (isMany) await requirePlaceForEach(context, input, doing);
    ask.requireConsent(yes, "rotating a secret");
    if (!all && ids.length === 0) ask.requirePerson("the <webhook>");
    const handover = await planHandover(context, input, { replace: true });
    const session = await connect(context);
    const { api, command } = session;
    const chosen = all
      ? (await listWebhooks(api)).map((record) => ({ id: record.id, record }))
      : isMany
        ? await findRecords(context, api, webhooks.catalog, ids)
        : [await chooseRecord(context, api, webhooks.catalog, ids[0])];
    const rotations: Rotation[] = [];
    for (const { id, record } of chosen) {
      const shown = record ?? (yes ? undefined : await peekWebhook(api, id));
      // With `--secret-dir`, each webhook has a file of its own, which is checked like a `--secret-file`.
      const secretFile = input.secretDir && secretPath(input.secretDir, id);
      const own = secretFile ? await planHandover(context, { secretFile }, { replace: true }) : handover;
      rotations.push({ id, url: shown?.url, handover: own });
    }
    const urls = rotations.map(({ id, url }) => String(url ?? id));
    if (isMany) await requirePlaceForEach(context, input, doing, urls);
    const [first] = rotations;
    if (!first) return out.list([], { columns: [], empty: "There is no webhook to rotate." });

    session.announce();
    say.note("The old secret stops working at once: deliveries fail until the receiver has the new one.");
    const what = rotations.length > 1 ? `secrets of ${plural(rotations.length, "webhook")}, to` : "secret of";
    await ask.consent(yes, `Rotate the ${what} ${firstOf(urls, 3)}?`);
    const since = new Date(clock.now() - GAP_MARGIN_MS).toISOString().replace(/\.\d+/, "");
    const sayHowToRecover = (ended: string[]): void => {
      if (ended.length === 0) return;
      say.note(
        `Once ${ended.length > 1 ? "each receiver has its" : "the receiver has the"} new secret, recover what it refused:`,
      );
      for (const which of all ? ["--all"] : ended) {
        const flags = ["--failed", "--since", since, "--wait", ...(yes ? ["--yes"] : [])];
        say.line(`  ${command("webhooks", "resend", which, ...flags)}`, "strong");
      }
    };
    if (isMany) return rotateMany(context, session, rotations, { input, sayHowToRecover });

    await rotate(context, session, first, { input, obtain: obtainSecret }).catch((error: unknown) => {
      if (mayHaveRotated(error)) sayHowToRecover([first.id]);
      throw error;
    });
    sayHowToRecover([first.id]);
  },
});
