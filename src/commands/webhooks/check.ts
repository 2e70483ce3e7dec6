import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { CliError, Exit } from "../../errors.ts";
import { parseHttpUrl } from "../../input/address.ts";
import type { ListView } from "../../terminal/view.ts";
import { type CheckResult, checkReceiver } from "./check/probes.ts";
import { readSecrets, SECRET_FLAGS } from "./signing/secret-sources.ts";

export default defineCommand({
  summary: "Test that your receiver is safe",
  about:
    "Sends deliveries that your receiver must accept, and forged ones that it must refuse. It will act on " +
    "the ones that it accepts, which are sample scan.completed events. Exits 3 if any check fails.",
  effect: "local",
  notReadOnly: "sends events to a receiver",
  input: {
    url: flag.required(flag.argument(flag.single("url", "Your receiver", parseHttpUrl))),
    ...SECRET_FLAGS,
  },
  examples: ["pentestctl webhooks check http://localhost:3000/hooks --secret-file hook.secret"],

  async run(context, { url, ...secretInput }) {
    const { out, say, progress } = context;
    const [secret] = await readSecrets(context, secretInput);
    say.note(
      `This sends sample scan.completed events to ${url.host}, and the receiver will act on those that it accepts.`,
    );
    const results = await progress.during("Checking", () => checkReceiver(context, url, secret));

    const failed = results.filter(({ passed }) => !passed);
    // Advice is too long for a terminal's table, so there it follows the table.
    const isTable = out.listFormat === "table";
    const advice = isTable ? failed.map(({ check, fix }) => `${check}: ${fix}`) : [];
    const columns = isTable
      ? COLUMNS
      : [...COLUMNS, { header: "What to change", value: ({ fix }: CheckResult) => fix }];
    await out.list(results, {
      title: "Receiver check",
      columns,
      summary: failed.length > 0 ? advice : [`All ${results.length} checks passed`],
    });
    if (failed.length > 0) {
      throw new CliError(
        Exit.checkFailed,
        "check_failed",
        `${failed.length} of ${results.length} checks failed`,
      );
    }
  },
});

const COLUMNS: ListView<CheckResult>["columns"] = [
  { header: "Result", value: ({ passed }) => (passed ? "pass" : "fail"), kind: "state" },
  { header: "Check", value: ({ check }) => check },
  { header: "Must", value: ({ expected }) => expected },
  { header: "Got", value: ({ status }) => status ?? "no answer" },
];
