import { existsSync } from "node:fs";
import { identityOf, listWebhooks } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { proveSavable, saveOrPrint } from "../../cli/steps/saving.ts";
import { usageError } from "../../errors.ts";
import { groupBy } from "../../input/grouping.ts";
import { parseUrl } from "../../input/url.ts";
import { firstIds, plural } from "../../terminal/words.ts";

export default defineCommand({
  summary: "Write all webhooks as a file for `webhooks apply`",
  about:
    "The file is YAML, or JSON with --json or a name that ends in .json. It holds no signing secret, but a URL may hold a " +
    "login or a token, so its mode is 0600. A file that has comments, or entries that differ from the platform, is not replaced.",
  operations: ["webhooks.list"],
  input: { output: flag.withDefault(flag.file("The file to write; - is stdout"), "-") },
  examples: ["pentestctl webhooks export --output current.yaml", "pentestctl webhooks export --json"],

  async run(context, { output }) {
    const { out, say, system, invocation } = context;
    if (out.options.columns || (out.isFormatChosen && !out.isJson)) {
      throw usageError(
        "export writes YAML, or JSON with --json",
        "for a table or CSV: pentestctl webhooks list --all",
      );
    }
    if (output !== "-") await proveSavable(output);
    const webhooks = await listWebhooks((await connect(context)).api);
    const { asJson, asYaml, exported, lossIn } = await import("./export/write-file.ts");
    const { FILE_LIMIT, MAX_ENTRIES } = await import("./apply/read-file.ts");
    const file = exported(webhooks);
    const isJson = /\.json$/i.test(output) || (out.isJson && !/\.ya?ml$/i.test(output));
    const isReshaped = output === "-" && (out.options.filter || out.listFormat === "ndjson");
    const write = isJson ? asJson : asYaml;
    const text = isReshaped ? await out.json(file) : write(file);

    const sensitive = webhooks.filter(({ url }) => mayHoldSecret(String(url)));
    const secrecy = `the URL of ${firstIds(sensitive)} has a login, a query or a token, which may be a secret`;
    if (sensitive.length > 0 && !invocation.typed.output && !system.stdout.isTTY) {
      throw usageError(
        secrecy,
        "add --output FILE, which only you can read, or --output - to print it all the same",
      );
    }
    const loss =
      output !== "-" && existsSync(output) && lossIn(await context.read(output, FILE_LIMIT), text, webhooks);
    if (loss)
      throw usageError(
        `${output} ${loss}, which an export would wipe`,
        "name another file, or delete it first",
      );

    context.holdInterrupts();
    await saveOrPrint(context, output, text, "the file");
    if (output !== "-") {
      say.done(`Saved ${plural(webhooks.length, "webhook")} in ${output}`);
      if (out.isJson) await out.record({ output, webhooks: webhooks.length });
    }
    if (sensitive.length > 0) say.warn(`${secrecy}; look before you commit this`);
    for (const duplicates of groupBy(webhooks, identityOf).values()) {
      const message = `${firstIds(duplicates)} have the same URL and business unit, which \`webhooks apply\` refuses`;
      if (duplicates.length > 1) say.warn(message, "delete all but one, and export again");
    }
    if (webhooks.length > MAX_ENTRIES)
      say.warn(`\`webhooks apply\` takes at most ${MAX_ENTRIES} entries in a file`);
  },
});

/** Chat services put the token in the path, as a long run of letters and digits. */
function mayHoldSecret(url: string): boolean {
  const { username, password, search, pathname = "" } = parseUrl(url) ?? {};
  const isToken = (part: string): boolean =>
    part.length >= (/\d.*\d|[a-z][A-Z].*[a-z][A-Z]/.test(part) ? 12 : 20);
  return !!(username || password || search) || pathname.split(/[\W_]/).some(isToken);
}
