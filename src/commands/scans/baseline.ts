import type { Finding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { recordArgument } from "../../cli/steps/choosing.ts";
import { ORDINARY_FILE, proveSavable, saveOrPrint } from "../../cli/steps/saving.ts";
import { DEPENDENCY_FLAGS, dependenciesOf } from "../../domain/findings/flags/dependencies.ts";
import { nameOf } from "../../domain/findings/reference.ts";
import { severityCounts } from "../../domain/findings/views/finding.ts";
import { hasSnooze } from "../../domain/gate/baseline.ts";
import { formatBaseline } from "../../domain/gate/baseline-file.ts";
import { EARLIER_FLAGS } from "../../domain/gate/flags/gate.ts";
import { scans } from "../../domain/scans/flags/catalog.ts";
import { endOf } from "../../domain/scans/related.ts";
import { matchFlag, READS_VULNERABILITIES, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { vulnerabilitiesIn } from "../../domain/vulnerabilities/model.ts";
import { listWithScan } from "../../domain/vulnerabilities/of-scan.ts";
import { Reader } from "../../domain/vulnerabilities/reader.ts";
import { countOf } from "../../domain/vulnerabilities/views.ts";
import { narrowed, recordOf, type Vulnerability } from "../../domain/vulnerabilities/vulnerability.ts";
import { firstOf, plural } from "../../terminal/words.ts";
import { chooseScan, LATEST_FLAGS, resultsOf } from "./results.ts";

export default defineCommand({
  summary: "Save what is open as of a scan, so that a gate fails only on what is new",
  about:
    "Commit the file, and give it to --baseline. It holds hashes and a severity for each vulnerability that the scan " +
    "reported or earlier ones left open, and no text. What is fixed or snoozed is left out. Writing the file accepts " +
    "the rest, so review it first.",
  isGate: true,
  ...READS_VULNERABILITIES,
  spareScopes: ["dependencies:read"],
  input: {
    id: recordArgument(scans, "The scan, by id or link, or latest"),
    output: flag.required(flag.file("The file to write; - is stdout")),
    ...LATEST_FLAGS,
    match: matchFlag,
    ...EARLIER_FLAGS,
    ...DEPENDENCY_FLAGS,
  },
  examples: [
    "pentestctl scans baseline scan_c104e751 --output pentest-baseline.json",
    "pentestctl scans baseline latest --repo acme/storefront --output pentest-baseline.json",
  ],

  async run(context, input) {
    const { out, say, progress } = context;
    const { id, output } = input;
    if (output !== "-") await proveSavable(output);
    const { api } = await connect(context);
    const chosen = await chooseScan(context, api, id, input);
    const [{ scan, findings, missing, lacksDependencies }] = await resultsOf(
      context,
      api,
      [chosen],
      "a baseline",
      dependenciesOf(input),
    );
    const reader = new Reader(api);
    const rules = rulesOf(context, input, true);

    const taken = await progress.during("Reading the earlier scans", async () => {
      const dependencies = lacksDependencies ? "left out" : dependenciesOf(input);
      const around = await listWithScan(reader, scan, findings, { dependencies });
      const ids = new Set(findings.map((finding) => finding.id));
      const isReported = (finding: Finding): boolean => ids.has(finding.id);
      const isEarlier = (finding: Finding): boolean => !input.noIncludeEarlier && around.isEarlier(finding);
      const isWanted = (finding: Finding): boolean => isReported(finding) || isEarlier(finding);
      const all = await vulnerabilitiesIn(reader, around, rules, { isWanted });
      return all.flatMap((vulnerability) => acceptedOf(vulnerability, isReported, isEarlier) ?? []);
    });
    const accepted = taken.filter((one) => !hasSnooze(one));
    const text = await progress.during("Reading the details", () =>
      formatBaseline(reader, accepted, endOf(scan)),
    );

    context.holdInterrupts();
    await saveOrPrint(context, output, text, "the baseline", ORDINARY_FILE);
    const counts = accepted.length > 0 ? ` (${severityCounts(accepted.map((one) => recordOf(one)))})` : "";
    say.done(
      `Saved ${countOf(rules, accepted.length)} as of ${scan.id}${counts}${output === "-" ? "" : ` in ${output}`}`,
    );
    const snoozed = taken.filter(hasSnooze).map(({ newest }) => nameOf(newest.finding));
    if (snoozed.length > 0) say.line(`Left out, to block again after a snooze: ${firstOf(snoozed, 10)}`);
    if (missing > 0)
      say.line(`Left out, since this credential cannot read them: ${plural(missing, "finding")}`);
    if (out.isJson && output !== "-") {
      const dependencies_left_out = lacksDependencies || undefined;
      await out.record({ scan_id: scan.id, output, findings: accepted.length, dependencies_left_out });
    }
  },
});

/**
 * The part of a vulnerability that a new baseline accepts: what the scan reported, and what earlier scans left open.
 */
function acceptedOf(
  vulnerability: Vulnerability,
  isReported: (finding: Finding) => boolean,
  isEarlier: (finding: Finding) => boolean,
): Vulnerability | undefined {
  const some = vulnerability.occurrences.filter(({ finding, decision }) =>
    isReported(finding) ? decision?.on.status !== "fixed" : !decision && isEarlier(finding),
  );
  return some.length > 0 ? narrowed(vulnerability, some) : undefined;
}
