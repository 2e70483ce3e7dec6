import type { Context } from "../../cli/context.ts";
import type { Session } from "../../cli/session.ts";
import type { CliError } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import { groupBy } from "../../input/grouping.ts";
import type { Column } from "../../terminal/view.ts";
import { firstOf, present } from "../../terminal/words.ts";
import {
  decisionOf,
  describeDecision,
  describeFailure,
  failureIn,
  type Mark,
  type State,
  ticketOf,
} from "./screen/state.ts";

type Row = Mark & { error?: CliError };

const COLUMNS: Column<Row>[] = [
  { header: "#", value: ({ item }) => item.name.replace(/^#/, ""), kind: "id" },
  { header: "Severity", value: ({ item }) => item.severity, kind: "state", optional: true },
  { header: "Title", value: ({ item }) => item.title },
  { header: "Decision", value: ({ saved }) => saved && describeDecision(saved) },
  { header: "Ticket", value: ({ ticket }) => ticket, kind: "id" },
  { header: "Retest", value: ({ retest, verdict }) => retest && `${retest} ${verdict?.word ?? "running"}` },
  { header: "Not saved", value: ({ error }) => error && describeFailure(error) },
];

/** The screen leaves no trace, so this lists what it has changed. It throws unless all of that was saved. */
export async function report(
  { out, say }: Context,
  { command }: Session,
  state: State,
  failure?: CliError,
): Promise<void> {
  const { marks, items, isLoading } = state;
  const rows = [...marks.values()]
    .map((mark): Row => ({ ...mark, error: failureIn(mark) }))
    .filter(({ saved, ticket, retest, error }) => saved || ticket || retest || error);
  const left = items.filter((item) => !decisionOf(state, item)).length;
  const view = {
    columns: COLUMNS,
    empty: !isLoading && items.length === 0 ? "No open vulnerability matches." : "Nothing was changed.",
    summary: present([rows.length > 0 && `${left} of ${items.length} still open.`]),
  };
  if (rows.length > 0 || !failure)
    await out.list(rows, view, ({ item, saved, ticket = null, retest = null, error }) => ({
      vulnerability_id: item.id,
      decision: saved?.status ?? null,
      ticket,
      retest,
      error,
    }));
  if (rows.some(({ item, saved }) => saved && ticketOf(state, item)))
    say.line(
      `To tell the tickets of these decisions, run: ${command("tickets", "sync", ...(state.provider ? ["--provider", state.provider] : []))}`,
    );
  // The failure of a single row is the run's own error, and is said only once.
  const failed = rows.length > 1 || failure ? rows : [];
  for (const [message, some] of groupBy(failed, ({ error }) => error?.message)) {
    const names = some.map(({ item }) => item.name);
    say.warn(`${firstOf(names, 10)}: ${message}`, some[0]?.error?.details.fix);
  }
  if (failure) throw failure;
  throwIfAnyFailed(rows, "changes");
}
