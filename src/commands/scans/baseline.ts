import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { recordArgument } from "../../cli/steps/choosing.ts";
import { proveSavable, saveOrPrint } from "../../cli/steps/saving.ts";
import { Details } from "../../domain/findings/details.ts";
import { nameOf, severityCounts } from "../../domain/findings/views/finding.ts";
import { endOf, snoozedAmong } from "../../domain/gate/baseline.ts";
import { formatBaseline } from "../../domain/gate/baseline-file.ts";
import { leftBehindCaveat } from "../../domain/scans/caveats.ts";
import { scans } from "../../domain/scans/flags/catalog.ts";
import { leftBehind } from "../../domain/vulnerabilities/left-behind.ts";
import { withoutRepeats } from "../../domain/vulnerabilities/once.ts";
import { unlessStopped } from "../../errors.ts";
import { firstOf, plural } from "../../terminal/words.ts";
import { chooseScan, LATEST_FLAGS } from "./parts/choosing.ts";
import { resultsOf } from "./parts/results.ts";

export default defineCommand({
  summary: "Save a scan's findings as a baseline, so that a gate fails only on new ones",
  about:
    "Commit the file, and give it to --baseline. It holds a hash and a severity for each finding that is not " +
    "fixed, and no text. Writing it accepts those findings, so review them first.",
  effect: "read",
  scopes: ["scans:read", "vulnerabilities:read"],
  operations: ["GET /scans/{scanId}", "GET /vulnerabilities", "GET /vulnerabilities/{vulnerabilityId}"],
  input: {
    id: recordArgument(scans, "The scan, by id or link, or latest"),
    output: flag.required(flag.file("The file to write; - is stdout")),
    includeEarlier: flag.toggle(
      "Also save the unresolved findings that only earlier scans of the same assets have",
    ),
    ...LATEST_FLAGS,
  },
  examples: [
    "pentestctl scans baseline scan_c104e751 --output pentest-baseline.json",
    "pentestctl scans baseline latest --repo acme/storefront --output pentest-baseline.json",
  ],

  async run(context, { id, output, includeEarlier, ...lists }) {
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
    const matcher = { details: new Details(api), match: "loose" } as const;
    const earlier = progress.during("Reading the earlier scans", () =>
      leftBehind(matcher, results, () => true, hasDependencies),
    );
    const others = (await (includeEarlier ? earlier : earlier.catch(unlessStopped))) ?? [];
    const kept = [
      ...findings.filter(({ status }) => status !== "fixed"),
      ...(includeEarlier ? await withoutRepeats(matcher, others) : []),
    ];
    const text = await progress.during("Reading the details", () =>
      formatBaseline(matcher.details, kept, endOf(scan)),
    );
    const snoozed = (await snoozedAmong(matcher, kept).catch(unlessStopped)) ?? [];

    context.holdInterrupts();
    await saveOrPrint(context, output, text, "the baseline");
    const counts = kept.length > 0 ? ` (${severityCounts(kept)})` : "";
    say.done(
      `Saved ${plural(kept.length, "finding")} of ${scan.id}${includeEarlier ? " and earlier scans" : ""}${counts}${output === "-" ? "" : ` in ${output}`}`,
    );
    if (others.length > 0 && !includeEarlier) {
      say.warn(
        `${leftBehindCaveat(others)} They will fail \`vulns check\`.`,
        "retest or close them, or add --include-earlier",
      );
    }
    if (snoozed.length > 0) {
      say.warn(
        `a baseline has no end, so it now also accepts what was only snoozed: ${firstOf(snoozed.map(nameOf), 10)}`,
      );
    }
    if (out.isJson && output !== "-") await out.record({ scan_id: scan.id, output, findings: kept.length });
  },
});
