import { FINDING_STATUSES, type FindingChanges, SEVERITIES, updateFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { Details } from "../../domain/findings/details.ts";
import { FILTER_FLAGS } from "../../domain/findings/flags/filters.ts";
import { isByFilter, recordsOf, select, selectionFlags } from "../../domain/findings/flags/selection.ts";
import { forEachFinding, found, type Selected } from "../../domain/findings/selection.ts";
import { Snoozer } from "../../domain/findings/snooze.ts";
import { nameOf } from "../../domain/findings/views/finding.ts";
import { showSelection } from "../../domain/findings/views/selection.ts";
import type { Match } from "../../domain/vulnerabilities/fingerprints.ts";
import { openTwinsOf } from "../../domain/vulnerabilities/twins.ts";
import { matchFlag } from "../../domain/vulnerabilities/views.ts";
import { fixIfUnknown, usageError } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import { dateOf, firstOf, plural } from "../../terminal/words.ts";
import { updateView } from "./update/view.ts";

const { scan, status: whereStatus, severity: whereSeverity, minSeverity, ...otherFilters } = FILTER_FLAGS;

const READS = [{ scope: "vulnerabilities:read" } as const];

export default defineCommand({
  summary: "Change the status or severity of findings",
  about:
    "Give --status, --note, or --severity with --reason. Those are the new values: to choose findings by their " +
    "present ones, use --where-status and --where-severity. A change by filter shows its total and asks, and takes " +
    "open and in-progress findings unless --where-status says otherwise. JSON is always an array, in the order given.",
  effect: "write",
  scopes: ["vulnerabilities:write"],
  operations: ["PATCH /vulnerabilities/{vulnerabilityId}", "GET /vulnerabilities/{vulnerabilityId}"],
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
      advice: "it sets the severity, and --where-severity is the filter",
    }),
    reason: flag.text("text", "Why the severity is overridden; with only --status, it is the note"),
    includeRepeats: flag.toggle(
      "Also change each finding's repeats in other scans, if they are open or have its status, and are no more severe",
      {
        scopes: READS,
      },
    ),
    match: matchFlag({ needs: ["includeRepeats"] }),
    dryRun: { ...flag.dryRun, scopes: READS },
    yes: flag.yes,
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
    ask.requireConsent(!asks || yes || dryRun, "an update of findings that are not named");
    const { api, announce, command } = await connect(context);
    const named = await select(context, api, chosen);
    const selection = input.includeRepeats ? await withRepeats(context, api, named, input.match) : named;
    const action = `${plural(selection.length, "finding")}: ${describe(changes, until)}`;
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
    const snoozer = until === undefined ? undefined : new Snoozer(api, changes, until);
    const items = await progress.counting("Updating", (report) =>
      forEachFinding(api, selection, report, (id) =>
        (snoozer?.snooze(id) ?? updateFinding(api, id, changes)).catch(
          fixIfUnknown(command("vulns", "get", id)),
        ),
      ),
    );
    await out.list(
      items,
      updateView(items, !!snoozer),
      ({ input, value, error }) => value ?? { id: input.id, error },
    );
    if (items.some(({ value }) => value?.status === "snoozed" && !value.snoozed_until) && changes.status) {
      say.warn(
        "the platform shows no end for this snooze, so it may pass every gate for good; --until gives it one",
      );
    }
    throwIfAnyFailed(items, "updates");
  },
});

async function withRepeats(
  context: Context,
  api: Api,
  selection: Selected[],
  match: Match,
): Promise<Selected[]> {
  const records = await recordsOf(context, api, selection);
  const { alike, worse } = await context.progress.during("Looking for repeats", () =>
    openTwinsOf({ details: new Details(api), match }, records),
  );
  if (worse.length > 0) {
    context.say.warn(`twins that are more severe are left as they are: ${firstOf(worse.map(nameOf), 10)}`);
  }
  // The twins go first: once a finding is changed, the same filter may not lead to them again.
  return [...alike, ...records].map(found);
}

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
  return [
    status && `set the status to ${status}${until === undefined ? "" : ` until ${dateOf(until)}`}`,
    severity && `set the severity to ${severity}`,
    note && "add the note",
  ]
    .filter(Boolean)
    .join(", and ");
}
