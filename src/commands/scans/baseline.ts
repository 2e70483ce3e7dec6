import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { recordArgument } from "../../cli/steps/choosing.ts";
import { ORDINARY_FILE, proveSavable, saveFile } from "../../cli/steps/saving.ts";
import { outputClosed, unlessStopped } from "../../errors.ts";
import { Details } from "../../features/findings/details.ts";
import { endOf } from "../../features/repeats/baseline.ts";
import { formatBaseline } from "../../features/repeats/baseline-file.ts";
import { leftBehind } from "../../features/repeats/left-behind.ts";
import { firstOf, plural } from "../../terminal/words.ts";
import { nameOf, severityCounts } from "../vulns/parts/views.ts";
import { scans } from "./parts/catalog.ts";
import { chooseScan, LATEST_FLAGS } from "./parts/filter.ts";
import { resultsOf } from "./parts/results.ts";

export default defineCommand({
  summary: "Save a scan's findings as a baseline, so that a gate fails only on new ones",
  about:
    "The file is meant for git, and for --baseline. It holds a hash and a severity for each finding that is not " +
    "fixed, and no text. Writing it accepts those findings, so review them first.",
  effect: "read",
  scopes: ["scans:read", "vulnerabilities:read"],
  operations: ["GET /scans/{scanId}", "GET /vulnerabilities", "GET /vulnerabilities/{vulnerabilityId}"],
  input: {
    id: recordArgument(scans, "The scan, by id or link, or latest"),
    output: flag.required(flag.file("The file to write; - is stdout")),
    ...LATEST_FLAGS,
  },
  examples: [
    "pentestctl scans baseline scan_c104e751 --output pentest-baseline.json",
    "pentestctl scans baseline latest --repo acme/storefront --output pentest-baseline.json",
  ],

  async run(context, { id, output, ...lists }) {
    const { out, say, progress } = context;
    if (output !== "-") await proveSavable(output);
    const { api } = await connect(context);
    const [results] = await resultsOf(
      context,
      api,
      [await chooseScan(context, api, id, lists)],
      "a baseline",
    );
    const { scan, findings, hasDependencies } = results;
    const kept = findings.filter(({ status }) => status !== "fixed");
    const details = new Details(api);
    const text = await progress.during("Reading the details", () =>
      formatBaseline(details, kept, endOf(scan)),
    );
    const others = await leftBehind({ details, match: "loose" }, results, () => true, hasDependencies).catch(
      unlessStopped,
    );

    context.holdInterrupts();
    if (output !== "-") await saveFile(output, text, ORDINARY_FILE);
    else if (!(await out.write(text)))
      throw outputClosed("stdout was closed before the baseline was written");
    const counts = kept.length > 0 ? ` (${severityCounts(kept)})` : "";
    say.done(
      `Saved ${plural(kept.length, "finding")} of ${scan.id}${counts}${output === "-" ? "" : ` in ${output}`}`,
    );
    if (others?.length) {
      say.warn(
        `earlier scans of these assets hold ${plural(others.length, "unresolved finding")} that this one does not repeat, ` +
          `so \`vulns check\` will not find them in the baseline: ${firstOf(others.map(nameOf), 5)}`,
      );
    }
    if (out.isJson && output !== "-") await out.record({ scan_id: scan.id, output, findings: kept.length });
  },
});
