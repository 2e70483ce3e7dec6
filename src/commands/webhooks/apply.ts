import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { CHECKS_UNIT } from "../../domain/assets/flags/business-unit.ts";
import { APPLY_FLAGS } from "../../domain/plan/flags.ts";
import { webhookKind } from "../../domain/plan/resources/webhooks.ts";
import { WEBHOOK_ROWS } from "./apply-rows.ts";

export default defineCommand({
  summary: "Create and update webhooks to match a YAML or JSON file",
  about:
    "This is `apply` for a file that has only webhooks, as `webhooks export` writes it. An entry is matched to a webhook by " +
    "its URL, and a key that it leaves out is left alone. This shows the plan, asks, and changes only what differs, so it " +
    "is safe to run again. New webhooks need --secret-dir or --secret-cmd.",
  effect: "destroy",
  operations: ["webhooks.list", "webhooks.create", "webhooks.get", "webhooks.update"],
  input: {
    file: flag.required(
      flag.argument(
        flag.file("The file of webhooks; - is stdin", {
          ...CHECKS_UNIT,
          scopes: CHECKS_UNIT.scopes.map((one) => ({
            ...one,
            when: "to give a webhook a business unit",
            isSpare: true,
          })),
        }),
      ),
    ),
    prune: flag.toggle("Also delete the webhooks that the file does not have, once all else has worked", {
      operations: ["webhooks.delete"],
    }),
    ...APPLY_FLAGS,
  },
  examples: [
    "pentestctl webhooks apply webhooks.yaml --dry-run",
    "pentestctl webhooks apply webhooks.yaml --secret-dir secrets --yes",
    `pentestctl webhooks apply webhooks.yaml --prune --secret-cmd 'gh secret set "HOOK_$PENTESTCTL_WEBHOOK_ID"' --yes`,
  ],

  async run(context, input) {
    const { applyFile } = await import("../../domain/plan/steps/apply.ts");
    const kinds = [webhookKind];
    const order = {
      kinds,
      prune: input.prune ? kinds : [],
      pruneWords: () => ["--prune"],
      exporter: "webhooks export",
      input,
    };
    await applyFile(context, order, WEBHOOK_ROWS);
  },
});
