import type { Finding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { recordsOf, SELECTION_FLAGS } from "../../domain/findings/flags/selection.ts";
import { nameOf } from "../../domain/findings/reference.ts";
import { needsSource, sourceMissing } from "../../domain/retests/retester.ts";
import { sourceFlags } from "../../domain/source/flags.ts";
import { tellSource } from "../../domain/source/steps/listing.ts";
import { cachedReader, MODEL_OPERATIONS, RULE_FLAGS, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { Reader } from "../../domain/vulnerabilities/reader.ts";
import { eachVulnerability } from "../../domain/vulnerabilities/search.ts";
import { Exit, ignoring } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { CLOSE, MAX_WAIT, openForRetest, RETEST_OPERATIONS, retest, toReopen } from "./retest/flow.ts";
import { reportRetests } from "./retest/report.ts";
import { select, showSelection } from "./selection.ts";

const SOURCE_FLAGS = sourceFlags("to retest, and wait for the results");

export default defineCommand({
  summary: "Retest findings, which may spend credits",
  about:
    "Filters choose each open vulnerability once, as its newest finding. A finding that is already being retested gets no second retest. " +
    "With --wait it exits 0 when every retest has completed and its finding is fixed, 3 when a " +
    "finding still stands, with the evidence, and 1 when a retest gave no result.\n\n" +
    "A finding in uploaded source needs the current code, with --source. That exits 2 if the finding's file is left out or " +
    "its lines are masked. It proves this code and not what is deployed, so a finding whose fix is confirmed is left in_progress.",
  effect: "spend",
  scopes: ["scans:write", "vulnerabilities:read", "scans:read"],
  operations: [...RETEST_OPERATIONS, ...MODEL_OPERATIONS],
  input: {
    wait: flag.toggle("Wait for the results, and exit 3 if a finding is not fixed"),
    maxWait: { ...MAX_WAIT, needs: ["wait", "source"] },
    dryRun: flag.dryRun,
    yes: flag.yes,
    ...SOURCE_FLAGS,
    source: { ...SOURCE_FLAGS.source, scopes: [{ scope: "uploads:write" }, toReopen("--source")] },
    close: { ...CLOSE, heading: SOURCE_FLAGS.source.heading, needs: ["source"] },
    ...SELECTION_FLAGS,
    ...flag.section("Repeats", RULE_FLAGS),
  },
  examples: [
    "pentestctl vulns retest 2 --wait --yes",
    "pentestctl vulns retest --domain shop.acme.example --status in_progress --yes",
  ],

  async run(context, input) {
    const { yes, dryRun } = input;
    context.ask.requireConsent(yes || dryRun, "a retest may spend credits, so it");
    const session = await connect(context);
    const { api } = session;
    const match = eachVulnerability(cachedReader(context, api), rulesOf(context, input));
    const selection = await select(context, api, input, match);
    const findings = await recordsOf(context, api, selection);
    if (dryRun && input.source && findings.length > 0)
      await tellSource(
        context,
        (await openForRetest(context, session, input.source, input, findings)).source,
      );
    if (dryRun || findings.length === 0) return showSelection(context, findings, true);

    const source = input.source ?? (yes ? undefined : await offerCheckout(context, api, findings));
    const rows = await retest(context, session, findings, { ...input, source });
    const dependencies_left_out = selection[0]?.lacksDependencies;
    await reportRetests(context, session, rows, () => ({ dependencies_left_out }));
  },
});

/** For findings in uploaded source, asks a person whether the current code is that of the checkout they are in. */
async function offerCheckout(
  { ask, system }: Context,
  api: Api,
  findings: Finding[],
): Promise<string | undefined> {
  const reader = new Reader(api);
  const [first] = findings;
  if (!first || (await Promise.all(findings.map((one) => needsSource(reader, one)))).includes(false))
    return undefined;
  const tree = await (await import("../../domain/code/work-tree.ts")).WorkTree.of(
    first,
    reader,
    system,
  ).catch(ignoring(Exit.failure));
  const folder = tree?.pathFrom(system.cwd());
  const question = `${nameOf(first)} is in uploaded source, so its retest needs the current code. Use --source ${folder}?`;
  if (folder && (await ask.confirm(question))) return folder;
  throw sourceMissing(first);
}
