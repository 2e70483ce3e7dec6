import type { Finding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { recordsOf, SELECTION_FLAGS } from "../../domain/findings/flags/selection.ts";
import { findingRowsView } from "../../domain/findings/views/finding.ts";
import { sourceFlags } from "../../domain/source/flags.ts";
import { tellSource } from "../../domain/source/steps/listing.ts";
import { openSource } from "../../domain/source/steps/opening.ts";
import { withUpload } from "../../domain/source/steps/uploading.ts";
import { cachedReader, MODEL_OPERATIONS, RULE_FLAGS, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { eachVulnerability } from "../../domain/vulnerabilities/search.ts";
import { CliError, Exit, outputClosed } from "../../errors.ts";
import { outcomeOfFailure, runBatch, stopsBatch, throwIfAnyFailed } from "../../http/batch.ts";
import { DEFAULT_MAX_WAIT_MS } from "../../http/polling.ts";
import type { ListView } from "../../terminal/view.ts";
import { firstOf, plural, tally } from "../../terminal/words.ts";
import { type Retest, Retester } from "./retest/retester.ts";
import { select, showSelection } from "./selection.ts";

interface Row {
  finding: Finding;
  /** `unfinished`: the retest was started, and has given no verdict. */
  outcome: Retest["outcome"] | ReturnType<typeof outcomeOfFailure> | "unfinished";
  scanId?: string;
  error?: CliError;
}

export default defineCommand({
  summary: "Retest findings, which may spend credits",
  about:
    "Filters choose each open vulnerability once, as its newest finding. A finding that is already being retested gets no second retest. " +
    "With --wait it exits 0 when every retest has completed and its finding is fixed, 3 when a " +
    "finding is not fixed, and 1 when a retest gave no result. A finding in uploaded source needs the current code, " +
    "with --source; that exits 2 if the finding's file is left out or its lines are masked.",
  effect: "spend",
  scopes: ["scans:write", "vulnerabilities:read", "scans:read"],
  operations: ["findings.retest", "scans.retests", ...MODEL_OPERATIONS],
  input: {
    wait: flag.toggle("Wait for the results, and exit 3 if a finding is not fixed"),
    maxWait: flag.duration("Stop waiting after this long, such as 90m; 12h if left out", { needs: ["wait"] }),
    dryRun: flag.dryRun,
    yes: flag.yes,
    ...sourceFlags("to retest"),
    ...SELECTION_FLAGS,
    ...flag.section("Repeats", RULE_FLAGS),
  },
  examples: [
    "pentestctl vulns retest 2 --wait --yes",
    "pentestctl vulns retest --domain shop.acme.example --status in_progress --yes",
  ],

  async run(context, input) {
    const { ask, say, out, progress, clock } = context;
    const { yes, dryRun, maxWait = DEFAULT_MAX_WAIT_MS } = input;
    ask.requireConsent(yes || dryRun, "a retest may spend credits, so it");
    const session = await connect(context);
    const { api } = session;
    const match = eachVulnerability(cachedReader(context, api), rulesOf(context, input));
    const selection = await select(context, api, input, match);
    const findings = await recordsOf(context, api, selection);
    const source =
      input.source && findings.length > 0 && (await openSource(context, input.source, input, session));
    if (source) {
      await (await import("../../domain/source/retest-check.ts")).requireRetestable(api, source, findings);
      await tellSource(context, source);
    }
    if (dryRun || findings.length === 0) return showSelection(context, findings, true);

    session.announce();
    if (!yes) await showSelection(context, findings, false);
    await ask.consent(yes, `Retest ${plural(findings.length, "finding")}? This may spend credits.`);
    const unlock = await session.lock("starting retests");
    context.holdInterrupts("Starting nothing new; the retests that have started go on.");
    const retester = new Retester(api);
    const startAll = (upload?: string) =>
      progress.counting("Starting", (onProgress) =>
        runBatch(findings, { ...api.options, onProgress }, (finding) => retester.start(finding, upload)),
      );
    const startWith = async (upload: string): ReturnType<typeof startAll> => {
      const all = await startAll(upload);
      // If none has started, the upload is deleted again.
      if (all.every(({ error }) => error && error.exit !== Exit.unknownOutcome)) throw all[0]?.error;
      return all;
    };
    const starts = await (source ? withUpload(context, session, { source }, startWith) : startAll());
    unlock();
    const rows = starts.map(
      ({ input: finding, value, error, started }): Row =>
        value ?? { finding, error, outcome: error ? outcomeOfFailure(error, started) : "failed" },
    );

    const running = input.wait ? starts.flatMap(({ value }) => value ?? []) : [];
    const scanIds = running.map(({ scanId }) => scanId ?? "(not named yet)");
    if (running.length > 0)
      say.line(`Waiting for ${plural(running.length, "retest")}: ${firstOf(scanIds, 5)}`);
    const onTrouble = ({ message }: CliError): void =>
      say.warn(`cannot read a retest, and will keep trying: ${message}`);
    const wait = { deadline: clock.now() + maxWait, onTrouble };
    const ends = await progress.counting("Retested", (onProgress) =>
      runBatch(running, { ...api.options, onProgress }, (retest) => retester.finish(retest, wait)),
    );
    for (const { input: row, value, error } of ends)
      Object.assign(row, value ?? { outcome: "unfinished", error });

    await out.list(rows, viewOf(rows), ({ finding, outcome, scanId = null, error }) => ({
      vulnerability_id: finding.id,
      display_number: finding.display_number,
      title: finding.title,
      status: finding.status,
      outcome,
      scan_id: scanId,
      error,
      dependencies_left_out: selection[0]?.lacksDependencies,
    }));
    conclude(rows, session.command("scans", "list", "--include-retests"));
    if (input.wait && out.closed) throw outputClosed("stdout was closed before the verdicts were written");
  },
});

function viewOf(rows: Row[]): ListView<Row> {
  const { columns, forPeople } = findingRowsView(rows, [
    { header: "Outcome", value: ({ outcome }) => outcome, kind: "state" },
    { header: "Retest", value: ({ scanId }) => scanId, kind: "id", optional: true },
    { header: "Error", value: ({ error }) => error?.message },
  ]);
  return {
    columns,
    forPeople: forPeople.filter(({ header }) => header !== "Status"),
    summary: [`${plural(rows.length, "finding")}: ${tally(rows.map(({ outcome }) => outcome)).join(", ")}`],
  };
}

/** Once a retest has started, a failure is never exit 7: a rerun would buy the finished retests again. */
function conclude(rows: Row[], fix: string): void {
  const hasStarted = rows.some(({ scanId }) => scanId);
  const failures = rows.map(({ error }) => {
    if (error?.exit === Exit.temporary && hasStarted)
      return { error: error.with({ exit: Exit.failure, fix }) };
    return { error: error?.exit === Exit.unknownOutcome ? error.with({ fix }) : error };
  });
  const standing = rows.filter(({ outcome }) => outcome === "standing").length;
  const isDecisive = failures.some(
    ({ error }) => error && (error.exit === Exit.unknownOutcome || stopsBatch(error)),
  );
  if (standing === 0 || isDecisive) throwIfAnyFailed(failures, "retests");
  const message = plural(standing, "finding still stands", "findings still stand");
  if (standing > 0) throw new CliError(Exit.checkFailed, "still_stands", message);
}
