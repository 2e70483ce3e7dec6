import { PROVIDER_NAMES } from "../../api/tickets.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import {
  isByFilter,
  prepareSelection,
  recordsOf,
  SELECTION_FLAGS,
  withoutUnattributed,
} from "../../domain/findings/flags/selection.ts";
import { nameOf } from "../../domain/findings/reference.ts";
import { asSelected, type Matcher } from "../../domain/findings/selection.ts";
import { providerFlag, settleDestination } from "../../domain/tickets/flags.ts";
import { pushLock } from "../../domain/tickets/steps.ts";
import { cachedReader, MODEL_OPERATIONS, RULE_FLAGS, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { eachVulnerability, hasStatus, vulnerabilitiesOf } from "../../domain/vulnerabilities/search.ts";
import type { Vulnerability } from "../../domain/vulnerabilities/vulnerability.ts";
import { fixIfUnknown } from "../../errors.ts";
import { outcomeOfFailure, runBatch, throwIfAnyFailed, wasStopped } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import { DAY_MS } from "../../input/time.ts";
import type { ListView } from "../../terminal/view.ts";
import { firstOf, plural, tally } from "../../terminal/words.ts";
import { report } from "./report.ts";
import { planSync, type SyncItem, syncTicket } from "./sync/plan.ts";

const RECENT_DAYS = 30;

const INPUT = {
  provider: providerFlag("Where the tickets are"),
  dryRun: flag.dryRun,
  yes: flag.yes,
  ...flag.section("Repeats", { match: RULE_FLAGS.match, carryTriage: RULE_FLAGS.carryTriage }),
  ...SELECTION_FLAGS,
  ids: { ...SELECTION_FLAGS.ids, required: undefined, unless: undefined },
  all: { ...SELECTION_FLAGS.all, help: "Select everything that is resolved, however long ago" },
};

export default defineCommand({
  summary: "Pass fixes, dismissals and snoozes on to their tickets",
  about:
    "A ticket may be on an older finding than the one that was resolved. This gives the ticket's own finding that " +
    "status, and pushes the update. It never creates a ticket, and running it again does no harm. With no selection " +
    `it takes the vulnerabilities that were resolved in the last ${RECENT_DAYS} days.`,
  scopes: [
    "vulnerabilities:read",
    "vulnerabilities:write",
    "integrations:read",
    "scans:read",
    "dependencies:read",
  ],
  spareScopes: ["scans:read", "dependencies:read"],
  operations: ["findings.update", "tickets.push", "tickets.preview", ...MODEL_OPERATIONS],
  input: INPUT,
  examples: [
    "pentestctl tickets sync --provider jira --dry-run",
    "pentestctl tickets sync --domain shop.acme.example --provider jira --yes",
  ],

  async run(context, input) {
    const { ask, say, out, progress } = context;
    const { yes, dryRun } = input;
    ask.requireConsent(yes || dryRun, "syncing tickets");
    const session = await connect(context);
    const { api } = session;
    const { target } = await settleDestination(context, api, { ...input, noCollection: true });
    const name = PROVIDER_NAMES[target.provider];
    const select = await prepareResolved(context, api, input);
    let dependencies_left_out: true | undefined;
    const makePlan = async (): Promise<SyncItem[]> => {
      const { resolved, lacksDependencies } = await select();
      dependencies_left_out = lacksDependencies;
      return progress.counting("Looking for their tickets", (onProgress) =>
        planSync(api, resolved, target, onProgress),
      );
    };
    const toJson = (row: SyncItem): object => ({ ...syncJson(row), dependencies_left_out });

    if (yes && !dryRun) await pushLock(session, target);
    let plan = await makePlan();
    if (plan.length === 0) say.line(`No ticket in ${name} needs an update.`);
    if (dryRun) {
      await out.list(plan, syncTable(plan, name, true), toJson);
      return throwIfAnyFailed(plan, "previews");
    }
    const due = dueIn(plan).length;
    if (due > 0) session.announce();
    if (due > 0 && !yes) {
      say.rendered(`${await context.sideTable(plan, syncTable(plan, name, true))}\n`);
      await ask.consent(false, `Update ${plural(due, "ticket")} in ${name}?`);
      await pushLock(session, target);
      plan = stillTrue(plan, await makePlan());
    }

    context.holdInterrupts("Starting nothing new; waiting for the updates that are under way.");
    const done = await progress.counting("Updating", (onProgress) =>
      runBatch(dueIn(plan), { ...api.options, onProgress }, (row) =>
        syncTicket(api, row, target).catch(fixIfUnknown("run it again: repeating an update does no harm")),
      ),
    );
    const attempts = new Map(done.map((item) => [item.input, item]));
    const rows = plan.map((row): SyncItem => {
      const { value: reason = row.reason, error = row.error, started = true } = attempts.get(row) ?? {};
      if (error) return { ...row, outcome: outcomeOfFailure(error, started), reason, error };
      return { ...row, outcome: attempts.has(row) && !reason ? "updated" : "skipped", reason };
    });
    await report(context, rows, syncTable(rows, name, false), toJson, "updates");
  },
});

const dueIn = (plan: SyncItem[]): SyncItem[] =>
  wasStopped(plan) ? [] : plan.filter(({ error, reason }) => !error && !reason);

/** Skips what changed during the prompt: a status set now would hide a flaw that a scan has just reported. */
function stillTrue(approved: SyncItem[], now: SyncItem[]): SyncItem[] {
  const current = new Map(now.map((row) => [row.finding.id, row]));
  return approved.map((row) => {
    const again = current.get(row.finding.id);
    const isSame = again && (again.source ?? again.finding).status === (row.source ?? row.finding).status;
    return isSame ? again : { ...row, reason: "it has changed since the plan was made" };
  });
}

/** Resolves with a function that reads the selected vulnerabilities that are not open. Each call reads them again. */
async function prepareResolved(context: Context, api: Api, input: flag.Parsed<typeof INPUT>) {
  const rules = rulesOf(context, input);
  const match: Matcher = (...args) => eachVulnerability(cachedReader(context, api), rules, true)(...args);
  const hasSelection = input.ids.length > 0 || isByFilter(input);
  const select = await prepareSelection(context, api, { ...input, all: input.all || !hasSelection }, match);
  const recent = context.clock.now() - RECENT_DAYS * DAY_MS;
  const isChosen = (one: Vulnerability): boolean =>
    !!one.decision &&
    (hasSelection ? !input.status || hasStatus(one, input.status) : (one.decision.at ?? Infinity) >= recent);

  return async (): Promise<{ resolved: Vulnerability[]; lacksDependencies?: true }> => {
    const selection = withoutUnattributed(context, await select());
    const named = input.ids.length > 0 ? (await recordsOf(context, api, selection)).map(asSelected) : [];
    const ofNamed = await vulnerabilitiesOf(cachedReader(context, api), named, rules);
    const open = named.filter(({ id }) => !ofNamed.get(id)?.decision).flatMap(({ record }) => record ?? []);
    if (open.length > 0)
      context.say.line(`Still open, so left as they are: ${firstOf(open.map(nameOf), 10)}`);
    const all = new Set([
      ...ofNamed.values(),
      ...selection.flatMap(({ vulnerability }) => vulnerability ?? []),
    ]);
    return { resolved: [...all].filter(isChosen), lacksDependencies: selection[0]?.lacksDependencies };
  };
}

const actionOf = ({ outcome, error, reason }: SyncItem): string =>
  outcome ?? (error ? "failed" : reason ? "skip" : "update");

/** The status that the ticket's finding has, or in a plan will have. */
const statusOf = ({ finding, source, outcome }: SyncItem): unknown =>
  (outcome ? finding : (source ?? finding)).status;

function syncTable(rows: SyncItem[], provider: string, isPlan: boolean): ListView<SyncItem> {
  const actions = rows
    .map(actionOf)
    .map((action) => (isPlan && action !== "failed" ? `to ${action}` : action));
  return {
    title: `Tickets ${isPlan ? "to sync" : "synced"} in ${provider}`,
    summary: rows.length > 0 ? [`${plural(rows.length, "ticket")}: ${tally(actions).join(", ")}`] : [],
    columns: [
      { header: "ID", value: ({ finding }) => finding.id, kind: "id", optional: true },
      { header: "#", value: ({ finding }) => finding.display_number, kind: "id" },
      { header: isPlan ? "Action" : "Outcome", value: actionOf, kind: "state" },
      { header: "Ticket", value: ({ ticket }) => ticket?.remote_ticket_id, kind: "id" },
      { header: "Status", value: statusOf, kind: "state" },
      { header: "Title", value: ({ finding }) => finding.title },
      { header: "Link", value: ({ ticket }) => ticket?.ticket_url, kind: "url", optional: true },
      {
        header: "Note",
        value: ({ error, reason, source }) => error?.message ?? reason ?? (source && `as ${nameOf(source)}`),
      },
    ],
  };
}

function syncJson(row: SyncItem): object {
  const { finding, ticket, source, outcome, reason, error } = row;
  return {
    vulnerability_id: finding.id,
    display_number: finding.display_number,
    title: finding.title,
    action: outcome ? undefined : actionOf(row),
    outcome: outcome ?? (error ? "failed" : "skipped"),
    status: statusOf(row),
    status_from: source?.id,
    remote_ticket_id: ticket?.remote_ticket_id ?? null,
    ticket_url: ticket?.ticket_url ?? null,
    reason,
    error,
  };
}
