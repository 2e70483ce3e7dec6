import type { TicketTarget } from "../../api/tickets.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { NOTHING_SELECTED } from "../../domain/findings/views/selection.ts";
import { type CliError, Exit, toCliError } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { ListView } from "../../terminal/view.ts";
import { plural, tally } from "../../terminal/words.ts";
import { repeatNote, suggestSkipping } from "./plan/notes.ts";
import { type Planned, ticketOf } from "./plan/plan.ts";
import { preparePlan, previewJson, TICKET_FLAGS } from "./plan/planning.ts";
import { planTable, titleAndNumber, titleOf, withTitles } from "./plan/table.ts";
import { PROVIDER_NAMES } from "./plan/target.ts";
import { dueIn, type Pushed, pushTickets } from "./push/pusher.ts";

export default defineCommand({
  summary: "Create or update Jira or Linear tickets for findings",
  about:
    "Previews, shows that plan, asks, and pushes each finding once. A finding that has a ticket gets an " +
    "update, never a second ticket. A later scan may report it as a new finding, which --skip-repeats leaves out. " +
    "Pushes on one machine take turns. Ctrl-C starts nothing new and reports " +
    "what was done. If the outcome is unknown (exit 8), run it again with --only create.",
  effect: "write",
  scopes: ["vulnerabilities:read", "vulnerabilities:write", "integrations:read"],
  spareScopes: ["vulnerabilities:read"],
  operations: [
    "POST /vulnerabilities/{vulnerabilityId}/push",
    "GET /vulnerabilities/{vulnerabilityId}/preview",
    "GET /vulnerabilities/{vulnerabilityId}",
  ],
  input: {
    ...TICKET_FLAGS,
    only: flag.choice("mode", "Only create new tickets, or only update existing ones", ["create", "update"]),
    bulk: flag.toggle("Create up to 100 tickets in each request, and then check that each exists", {
      operations: ["POST /vulnerabilities/bulk-push"],
    }),
    dryRun: flag.dryRun,
    yes: flag.yes,
  },
  examples: [
    "pentestctl tickets push 1 --provider jira --dry-run",
    "pentestctl tickets push --min-severity high --provider jira --only create --yes",
    "pentestctl tickets push --all --provider jira --bulk --yes",
    "pentestctl tickets push --scan latest --provider jira --skip-repeats --match loose --yes",
    "pentestctl vulns list --all --status open --jq '.[].id' | pentestctl tickets push - --provider linear --yes",
  ],

  async run(context, input) {
    const { ask, say, out, progress, clock, system } = context;
    const { only, dryRun, yes } = input;
    ask.requireConsent(yes || dryRun, "pushing tickets");
    const { session, destination, makePlan } = await preparePlan(context, input);
    const { target } = destination;
    // A plan holds only if it was made in this run's turn. No turn is kept while a person decides.
    const takeTurn = (): Promise<unknown> =>
      session.takeTurn(`pushing tickets to ${PROVIDER_NAMES[target.provider]}`);
    if (yes && !dryRun) await takeTurn();
    const plannedAt = clock.now();
    const items = await makePlan();
    const plan = planTable(items, destination, only);
    const suggest = async (): Promise<void> => {
      if (input.scan && !input.skipRepeats && only !== "update" && system.stderr.isTTY) {
        await suggestSkipping(context, session.api, items, target);
      }
    };
    if (dryRun) {
      await out.list(items, plan, dryRunJson);
      await suggest();
      return throwIfAnyFailed(items, "previews");
    }

    const due = dueIn(items, only).filter(({ repeat }) => !repeat).length;
    if (due > 0) {
      session.announce();
      if (!yes || !out.isJson) {
        say.rendered(`${await context.sideTable(items, plan)}\n`);
      }
      await suggest();
      await ask.consent(yes, `Push ${plural(due, "finding")} to ${PROVIDER_NAMES[target.provider]}?`);
      await takeTurn();
    }
    context.holdInterrupts("Starting nothing new; waiting for the pushes that are under way.");
    const results = await progress.counting("Pushing", (onProgress) =>
      pushTickets(session.api, items, {
        target,
        only,
        plannedAt,
        isApproved: !yes,
        isBulk: input.bulk,
        onProgress,
      }),
    );

    await report(context, results, resultTable(results, target));
  },
});

const reasonOf = ({ planned, repeat, reason }: Pushed): string | undefined =>
  repeat ? repeatNote(planned, repeat) : reason;

function resultJson(result: Pushed): object {
  const { planned, outcome, url = null, repeat, error } = result;
  return {
    vulnerability_id: planned.input.id,
    ...titleAndNumber(planned),
    outcome,
    ticket_url: url,
    repeats: repeat?.twin.id,
    reason: reasonOf(result),
    error: outcome === "skipped" ? undefined : error,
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
        { header: "Note", value: (result) => reasonOf(result) ?? result.error?.message },
      ],
      ({ planned }) => planned,
    ),
  };
}

/** What was pushed must be told, and must decide the exit code, even if stdout or `--jq` fails. */
async function report(context: Context, results: Pushed[], view: ListView<Pushed>): Promise<void> {
  const { out, say } = context;
  const unwritten = await out.list(results, view, resultJson).then(() => undefined, toCliError);
  if (unwritten) say.rendered(await context.sideTable(results, view));
  throwIfAnyFailed(results.map(withFix), "pushes");
  if (unwritten) throw unwritten;
}

function withFix({ planned, error }: Pushed): { error?: CliError } {
  const fix =
    planned.value?.mode === "update"
      ? "run it again: repeating an update does no harm, and --only create leaves updates out"
      : "run it again with --only create, which files only what has no ticket yet";
  return { error: error?.exit === Exit.unknownOutcome ? error.with({ fix }) : error };
}
