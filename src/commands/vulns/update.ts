import { FINDING_STATUSES, type Finding, type FindingChanges, SEVERITIES } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { changer } from "../../domain/findings/changer.ts";
import { FILTER_FLAGS } from "../../domain/findings/flags/filters.ts";
import { isByFilter, recordsOf, selectionFlags } from "../../domain/findings/flags/selection.ts";
import { forEachFinding, type Selected } from "../../domain/findings/selection.ts";
import { NOTHING_SELECTED } from "../../domain/findings/views/finding.ts";
import { MODEL_OPERATIONS, matchFlag } from "../../domain/vulnerabilities/flags.ts";
import { fixIfUnknown, usageError } from "../../errors.ts";
import { type BatchItem, outcomeOfFailure, throwIfAnyFailed } from "../../http/batch.ts";
import type { Column, ListView } from "../../terminal/view.ts";
import { dateOf, plural, present, tally } from "../../terminal/words.ts";
import { eachFinding, select, showSelection } from "./selection.ts";
import { offerTheRest, withRepeats } from "./update/repeats.ts";

const { scan, status: whereStatus, severity: whereSeverity, minSeverity, ...otherFilters } = FILTER_FLAGS;

const READS = [{ scope: "vulnerabilities:read" } as const];

export default defineCommand({
  summary: "Change the status or severity of findings",
  about:
    "--status, --note and --severity are the new values. To choose findings by their present values, use --where-status " +
    "and --where-severity. A change by filter takes open and in-progress findings unless --where-status says otherwise, " +
    "and asks first. A decision also covers the same flaw in other scans. If some findings of that flaw stay open, a " +
    "terminal offers to change them too. JSON is always an array, in the order given.",
  scopes: ["vulnerabilities:write"],
  operations: ["findings.update", ...MODEL_OPERATIONS],
  input: {
    status: flag.choice("status", "The new status", FINDING_STATUSES),
    until: flag.futureTime(
      "When the snooze ends: a date, which includes its whole day, or a duration such as 30d",
      {
        needs: ["status"],
        scopes: READS,
      },
    ),
    note: flag.text("text", "A note for the finding's history"),
    severity: flag.choice("severity", "Override the severity", SEVERITIES, {
      needs: ["reason"],
      advice: "it changes the severity. To filter, use --where-severity",
    }),
    reason: flag.text(
      "text",
      "Why you override the severity. Without --severity, it serves as the --note of a new status",
    ),
    includeRepeats: flag.toggle(
      "Also change this flaw's findings in other scans. Skips more severe ones, and closed ones whose status differs",
      { scopes: READS },
    ),
    match: { ...matchFlag, needs: ["includeRepeats"] },
    dryRun: { ...flag.dryRun, scopes: READS },
    yes: { ...flag.yes, help: "Skip the confirmation prompt; a script needs this to change by filter" },
    ...selectionFlags({
      scan,
      whereStatus,
      whereSeverity,
      minSeverity: { ...minSeverity, conflicts: ["whereSeverity"] },
      ...otherFilters,
    }),
  },
  examples: [
    "pentestctl vulns update 3 --status fixed --note 'Escaped on output'",
    "pentestctl vulns update 7 8 --severity low --reason 'Only reachable over the VPN'",
    "pentestctl vulns update 1 --status snoozed --until 30d --note 'Accepted until the migration'",
    "pentestctl vulns update 2 --status fixed --include-repeats --match loose --yes",
    "pentestctl vulns update --search Strict-Transport --where-severity low --status ignored --yes",
  ],

  async run(context, input) {
    const { ask, say, out, progress } = context;
    const { until, dryRun, yes } = input;
    const changes = changesOf(input);
    const chosen = { ...input, status: input.whereStatus, severity: input.whereSeverity };
    const asks = input.includeRepeats || (isByFilter(chosen) && input.ids.length === 0);
    ask.requireConsent(
      !asks || yes || dryRun,
      input.includeRepeats ? "--include-repeats" : "a change by filter",
    );
    const { api, announce, command } = await connect(context);
    const named = await select(context, api, chosen, eachFinding(api));
    const selection = input.includeRepeats ? await withRepeats(context, api, named, input) : named;
    const summary = describe(changes, until);
    const action = `${plural(selection.length, "finding")}: ${summary}`;
    if (dryRun) {
      await showSelection(context, await recordsOf(context, api, selection), true);
      return say.line(`Nothing was changed. This would change ${action}.`);
    }

    announce();
    if (asks && selection.length > 0) {
      if (yes) say.line(`Changing ${action}.`);
      else await showSelection(context, await recordsOf(context, api, selection), false);
      await ask.consent(yes, `Change ${action}?`);
    }
    context.holdInterrupts("Starting nothing new; waiting for the changes that are under way.");
    const changeOne = changer(api, changes, until);
    const change = (some: Selected[]) =>
      progress.counting("Updating", (report) =>
        forEachFinding(api, some, report, (id) =>
          changeOne(id).catch(fixIfUnknown(command("vulns", "get", id))),
        ),
      );
    const items = await change(selection);
    if (ask.available && !yes && !input.includeRepeats && !context.signal.aborted) {
      const changed = items.flatMap(({ value, input: { id } }) => (value ? { id } : []));
      items.push(...(await change(await offerTheRest(context, api, changed, changes, summary))));
    }
    const dependencies_left_out = named[0]?.lacksDependencies;
    await out.list(items, updateView(items, until !== undefined), ({ input: { id }, value, error }) => ({
      ...(value ?? { id, error }),
      dependencies_left_out,
    }));
    if (items.some(({ value }) => value?.status === "snoozed" && !value.snoozed_until) && changes.status) {
      say.warn(
        "the platform shows no end for this snooze, so the finding still counts as open; --until gives it one",
      );
    }
    throwIfAnyFailed(items, "updates");
  },
});

function changesOf(input: FindingChanges & { reason?: string; until?: number }): FindingChanges {
  const { status, severity } = input;
  const isNote = status && !severity && !input.note;
  const [note, reason] = isNote ? [input.reason, undefined] : [input.note, input.reason];
  if (reason && !severity) throw usageError("--reason needs --severity, or --status without --note");
  if (input.until !== undefined && status !== "snoozed")
    throw usageError("--until goes only with --status snoozed");
  if (!status && !note && !severity)
    throw usageError("nothing to change; give --status, --note or --severity");
  return { status, note, severity, severity_reason: reason };
}

function describe({ status, severity, note }: FindingChanges, until?: number): string {
  return present([
    status && `set the status to ${status}${until === undefined ? "" : ` until ${dateOf(until)}`}`,
    severity && `set the severity to ${severity}`,
    note && "add the note",
  ]).join(", and ");
}

type Row = BatchItem<Selected, Finding>;

/** Up to here the rows can be counted at a glance. */
const MAX_WITHOUT_TOTAL = 5;

function updateView(items: Row[], isSnooze: boolean): ListView<Row> {
  const columns: Column<Row>[] = [
    { header: "ID", value: ({ input }) => input.id, kind: "id" },
    { header: "Severity", value: ({ value }) => value?.severity, kind: "state" },
    { header: "Status", value: ({ value, error }) => (error ? "failed" : value?.status), kind: "state" },
    { header: "Title", value: ({ value }) => value?.title, optional: true },
    { header: "Error", value: ({ error }) => error?.message },
  ];
  if (isSnooze)
    columns.push({ header: "Until", value: ({ value }) => value?.snoozed_until, kind: "deadline" });
  const number: Column<Row> = {
    header: "#",
    value: ({ input, value }) => (value ?? input.record)?.display_number,
    kind: "id",
  };
  const forPeople = columns.flatMap((column): Column<Row>[] => {
    if (column.header === "ID") return [{ ...column, optional: items.every(number.value) }, number];
    return [column.header === "Title" ? { ...column, optional: "last" } : column];
  });
  const outcomes = items.map(({ error, started }) => (error ? outcomeOfFailure(error, started) : "changed"));
  const summary =
    items.length > MAX_WITHOUT_TOTAL
      ? [`${plural(items.length, "finding")}: ${tally(outcomes).join(", ")}`]
      : [];
  return { columns, forPeople, summary, empty: NOTHING_SELECTED };
}
