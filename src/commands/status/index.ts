import { listFindings } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import { retyped } from "../../cli/input.ts";
import { connect } from "../../cli/session.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../domain/findings/flags/dependencies.ts";
import { FILTER_FLAGS, resolveFilter } from "../../domain/findings/flags/filters.ts";
import type { Concern } from "../../domain/vulnerabilities/attention.ts";
import { MODEL_OPERATIONS, READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import {
  ATTENTION_FLAGS,
  describeFilter,
  MATCHING_FLAGS,
  yardstickOf,
} from "../../domain/vulnerabilities/steps/matching.ts";
import { comparedJson, comparedOf, countOf } from "../../domain/vulnerabilities/views.ts";
import { CliError, whyUnread } from "../../errors.ts";
import { present } from "../../terminal/words.ts";
import { type Commands, type Line, linesOf } from "./lines.ts";
import { type Part, readStatus, type Status } from "./reading.ts";
import { markdownOf, ROW_COLUMNS, screenOf } from "./views.ts";

const OTHER_PARTS = ["assets:read", "webhooks:read"] as const;
const { status: _, ...FILTERS } = { ...MATCHING_FLAGS, ...FILTER_FLAGS };

export default defineCommand({
  summary: "Show what needs attention, and the command for each",
  about:
    "Counts the open vulnerabilities, and lists those that are new, have come back, are overdue or are probably dismissed; " +
    "snoozes that end soon; scans that are running, failed or could not sign in; assets that were never scanned; and " +
    "failing webhooks. --format markdown is for a chat.\n\n" +
    "JSON is {open, new, returned, overdue, to_confirm, snoozes_ending, scans, unscanned, webhooks, unread}. A part that " +
    "this credential may not read is null, and `unread` names it.",
  scopes: [...READS_VULNERABILITIES.scopes, ...OTHER_PARTS],
  spareScopes: [...READS_VULNERABILITIES.scopes, ...OTHER_PARTS],
  operations: [...MODEL_OPERATIONS, "webhooks.list"],
  input: ATTENTION_FLAGS,
  examples: [
    "pentestctl status",
    "pentestctl status --domain shop.acme.example --new-within 14d",
    "pentestctl status --sla critical=7d,high=30d --format markdown",
  ],

  async run(context, input) {
    const { out, progress, settings, system, invocation, globals } = context;
    const session = await connect(context);
    const { api, command } = session;
    const filter = await resolveFilter(context, api, input);
    const yardstick = yardstickOf(context, input);
    const status = await progress.during("Reading the workspace", () =>
      readStatus(context, globals.elevate ? api : api.asItIs, filter, input, yardstick),
    );
    const { vulnerabilities } = status;
    if (Object.values(status).every((part) => part instanceof CliError)) {
      // Asked again, the refusal is explained.
      await listFindings(api, { query: {} }, 1).all();
      throw vulnerabilities;
    }
    if (out.isJson) return out.record(jsonOf(status));

    const to: Commands = {
      plain: command,
      filtered: (...words) => command(...words, ...retyped(FILTERS, invocation.typed)),
      triage: (...words) => command("triage", ...words, ...retyped(ATTENTION_FLAGS, invocation.typed)),
    };
    const lines = [openLine(status, !input.noSkipRepeats, to), ...linesOf(status, yardstick, to)];
    const read = vulnerabilities instanceof CliError ? undefined : vulnerabilities;
    const notes = present([...(read?.warnings ?? []), read?.lacksDependencies && DEPENDENCIES_LEFT_OUT]);
    if (!out.isForPeople || settings.columns)
      return out.list(lines, { columns: ROW_COLUMNS, summary: notes });

    const page = {
      heading: `${session.place}: ${describeFilter(filter)}`,
      lines,
      bySeverity: Object.entries(read?.open.by_severity ?? {}).filter(([, count]) => count > 0),
      notes,
      hint: read && !yardstick.limits && !input.noSla ? OVERDUE_HINT : undefined,
    };
    const { stdout } = system;
    await out.write(
      out.listFormat === "markdown"
        ? markdownOf(page)
        : screenOf(page, context.screenOf(stdout), stdout.rows ?? Infinity),
    );
  },
});

const OVERDUE_HINT = "To see what is overdue: pentestctl config set sla critical=7d,high=30d";

function openLine({ vulnerabilities: part }: Status, skipRepeats: boolean, to: Commands): Line {
  const line = { key: "open", subject: "vulnerabilities", label: "", examples: [] };
  if (part instanceof CliError) return { ...line, unknown: whyUnread(part) };
  const count = part.open.total;
  const label = countOf({ skipRepeats }, count, "open").replace(/^\d+ /, "");
  return { ...line, label, count, command: count > 0 ? to.triage() : undefined };
}

/** Scripts depend on this shape. */
function jsonOf({ vulnerabilities, scans, unscanned, webhooks }: Status): object {
  const orNull = <T>(part: Part<T>): T | null => (part instanceof CliError ? null : part);
  const read = orNull(vulnerabilities);
  const listOf = (concern: Concern): object[] | null =>
    read?.concerned(concern).map(comparedOf).map(comparedJson) ?? null;
  const parts = {
    open: read?.open ?? null,
    new: listOf("new"),
    returned: listOf("returned"),
    overdue: listOf("overdue"),
    to_confirm: listOf("to-confirm"),
    snoozes_ending: read?.snoozesEnding ?? null,
    scans: orNull(scans),
    unscanned: orNull(unscanned),
    webhooks: orNull(webhooks),
  };
  const unread = Object.entries(parts).flatMap(([name, part]) => (part ? [] : name));
  return {
    ...parts,
    unread: present([...unread, read?.lacksDependencies && "dependencies"]),
    warnings: read?.warnings.length ? read.warnings : undefined,
  };
}
