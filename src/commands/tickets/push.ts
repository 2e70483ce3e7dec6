import { PROVIDER_NAMES, type TicketTarget } from "../../api/tickets.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { NOTHING_SELECTED } from "../../domain/findings/views/finding.ts";
import { type Planned, ticketOf } from "../../domain/tickets/plan.ts";
import { dueIn, type Pushed } from "../../domain/tickets/pusher.ts";
import { carryOut, pushLock } from "../../domain/tickets/steps.ts";
import {
  planTable,
  previewJson,
  pushNote,
  repeatedId,
  titleAndNumber,
  titleOf,
  withTitles,
} from "../../domain/tickets/views/table.ts";
import { MODEL_OPERATIONS } from "../../domain/vulnerabilities/flags.ts";
import { Exit } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { ListView } from "../../terminal/view.ts";
import { plural, tally } from "../../terminal/words.ts";
import { preparePlan, TICKET_FLAGS } from "./planning.ts";
import { report } from "./report.ts";

export default defineCommand({
  summary: "Create or update one Jira or Linear ticket for each vulnerability",
  about:
    "Shows the plan, asks you to confirm it, and pushes. A vulnerability gets one ticket, however many scans report it, " +
    "and no new one if it is fixed, dismissed or snoozed. Filters and --all choose each open vulnerability once. Only one push " +
    "runs at a time on a machine. After Ctrl-C it starts no more tickets, and reports what was done. If the outcome is " +
    "unknown (exit 8), run it again with --only create.",
  scopes: ["vulnerabilities:read", "vulnerabilities:write", "integrations:read", "scans:read"],
  spareScopes: ["vulnerabilities:read", "scans:read"],
  operations: ["tickets.push", "tickets.preview", ...MODEL_OPERATIONS],
  input: {
    ...TICKET_FLAGS,
    only: flag.choice("mode", "Only create new tickets, or only update existing ones", ["create", "update"]),
    bulk: flag.toggle("Create up to 100 tickets in each request, and then check that each exists", {
      operations: ["tickets.bulkPush"],
    }),
    dryRun: flag.dryRun,
    yes: flag.yes,
  },
  examples: [
    "pentestctl tickets push 1 --provider jira --dry-run",
    "pentestctl tickets push --min-severity high --provider jira --only create --yes",
    "pentestctl tickets push --all --provider jira --bulk --yes",
    "pentestctl vulns list --current --jq '.[].id' | pentestctl tickets push - --provider linear --yes",
  ],

  async run(context, input) {
    const { ask, say, out, clock } = context;
    const { only, dryRun, yes } = input;
    ask.requireConsent(yes || dryRun, "pushing tickets");
    const { session, destination, makePlan, check } = await preparePlan(context, input, "pushes");
    const { target } = destination;
    // Without --yes the lock is taken after the confirmation, so that a waiting prompt does not hold up other runs.
    if (yes && !dryRun) await pushLock(session, target);
    const plannedAt = clock.now();
    const items = await makePlan();
    const plan = planTable(items, destination, only);
    if (dryRun) {
      await out.list(items, plan, dryRunJson);
      return throwIfAnyFailed(items, "previews");
    }

    const due = dueIn(items, only).filter(({ repeat }) => !repeat).length;
    if (due > 0) {
      session.announce();
      if (!yes || !out.isJson) say.rendered(`${await context.sideTable(items, plan)}\n`);
      await ask.consent(yes, `Push ${plural(due, "finding")} to ${PROVIDER_NAMES[target.provider]}?`);
    }
    const options = { ...check, target, only, plannedAt, isApproved: !yes, isBulk: input.bulk };
    const results = await carryOut(context, session, items, options);
    await report(context, results.map(withFix), resultTable(results, target), resultJson, "pushes");
  },
});

function resultJson(result: Pushed): object {
  const { planned, outcome, url = null, repeat, error } = result;
  return {
    vulnerability_id: planned.input.id,
    ...titleAndNumber(planned),
    outcome,
    ticket_url: url,
    repeats: repeatedId(planned, repeat),
    reason: pushNote(result),
    error: outcome === "skipped" ? undefined : error,
    dependencies_left_out: planned.input.lacksDependencies,
  };
}

function dryRunJson(planned: Planned): object {
  return {
    ...previewJson(planned),
    outcome: planned.error ? "failed" : "skipped",
    ticket_url: ticketOf(planned)?.ticket_url ?? null,
  };
}

function resultTable(results: Pushed[], { provider }: TicketTarget): ListView<Pushed> {
  const counts = tally(results.map(({ outcome }) => outcome));
  return {
    title: `Tickets pushed to ${PROVIDER_NAMES[provider]}`,
    empty: NOTHING_SELECTED,
    summary: results.length > 0 ? [`${plural(results.length, "finding")}: ${counts.join(", ")}`] : [],
    ...withTitles<Pushed>(
      [
        { header: "ID", value: ({ planned }) => planned.input.id, kind: "id" },
        { header: "Outcome", value: ({ outcome }) => outcome, kind: "state" },
        { header: "Ticket", value: ({ url }) => url, kind: "url" },
        { header: "Title", value: ({ planned }) => titleOf(planned), optional: "last" },
        { header: "Note", value: (result) => pushNote(result) ?? result.error?.message },
      ],
      ({ planned }) => planned,
    ),
  };
}

function withFix(result: Pushed): Pushed {
  const { planned, error } = result;
  const fix =
    planned.value?.mode === "update"
      ? "run it again: repeating an update does no harm, and --only create leaves updates out"
      : "run it again with --only create, which files only what has no ticket yet";
  return error?.exit === Exit.unknownOutcome ? { ...result, error: error.with({ fix }) } : result;
}
