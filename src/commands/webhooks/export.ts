import { defineCommand } from "../../cli/command.ts";
import { EXPORT_FLAGS } from "../../domain/plan/flags.ts";
import { webhookKind } from "../../domain/plan/resources/webhooks.ts";

export default defineCommand({
  summary: "Write all webhooks as a file for `webhooks apply`",
  about:
    "The file is YAML, or JSON with --json or a name that ends in .json. It holds no signing secret, but a URL may hold a " +
    "login or a token, so its mode is 0600. A file that has comments, or entries that differ from the platform, is not replaced.",
  operations: ["webhooks.list"],
  input: EXPORT_FLAGS,
  examples: ["pentestctl webhooks export --output current.yaml", "pentestctl webhooks export --json"],

  async run(context, { output }) {
    const { exportFile } = await import("../../domain/plan/steps/export.ts");
    await exportFile(context, {
      known: [webhookKind],
      kinds: [webhookKind],
      output,
      applier: "webhooks apply",
    });
  },
});
