import { listWebhooks, type Webhook } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { proveSavable, saveOrPrint } from "../../cli/steps/saving.ts";
import { usageError } from "../../errors.ts";
import { MOST_ENTRIES, unitOf } from "../../features/webhooks/file/format.ts";
import { groupBy } from "../../input/grouping.ts";
import { normalUrl, parseUrl } from "../../input/url.ts";
import { firstIds, plural } from "../../terminal/words.ts";

export default defineCommand({
  summary: "Write all webhooks as a file for `webhooks apply`",
  about:
    "The file is YAML, or JSON with --json or a name that ends in .json. It holds no signing secret, and is meant for git.",
  effect: "read",
  scopes: ["webhooks:read"],
  operations: ["GET /webhooks"],
  input: { output: flag.withDefault(flag.file("The file to write; - is stdout"), "-") },
  examples: ["pentestctl webhooks export --output webhooks.yaml", "pentestctl webhooks export --json"],

  async run(context, { output }) {
    const { out, say } = context;
    if (out.options.columns || (out.isFormatChosen && !out.isJson)) {
      throw usageError(
        "export writes YAML, or JSON with --json",
        "for a table or CSV: pentestctl webhooks list --all",
      );
    }
    if (output !== "-") await proveSavable(output);
    const webhooks = await listWebhooks((await connect(context)).api);
    const { asJson, asYaml, exported } = await import("../../features/webhooks/file/writing.ts");
    const file = exported(webhooks);
    const isJson = /\.json$/i.test(output) || (out.isJson && !/\.ya?ml$/i.test(output));
    const isReshaped = output === "-" && (out.options.filter || out.listFormat === "ndjson");
    const write = isJson ? asJson : asYaml;

    context.holdInterrupts();
    await saveOrPrint(context, output, isReshaped ? out.json(file) : write(file), "the file");
    if (output !== "-") {
      say.done(`Saved ${plural(webhooks.length, "webhook")} in ${output}`);
      if (out.isJson) await out.record({ output, webhooks: webhooks.length });
    }
    warnOfPitfalls(context, webhooks);
  },
});

function warnOfPitfalls({ say }: Context, webhooks: Webhook[]): void {
  const telling = webhooks.filter(({ url }) => {
    const { username, password, search } = parseUrl(String(url)) ?? {};
    return username || password || search;
  });
  if (telling.length > 0) {
    say.warn(
      `the URL of ${firstIds(telling)} has a login or a query, which may be a secret; look before you commit this`,
    );
  }
  for (const twins of groupBy(webhooks, (one) => `${normalUrl(one.url)} ${unitOf(one) ?? ""}`).values()) {
    if (twins.length > 1) {
      say.warn(
        `${firstIds(twins)} have the same URL and business unit, which \`webhooks apply\` refuses`,
        "delete all but one, and export again",
      );
    }
  }
  if (webhooks.length > MOST_ENTRIES)
    say.warn(`\`webhooks apply\` takes at most ${MOST_ENTRIES} entries in a file`);
}
