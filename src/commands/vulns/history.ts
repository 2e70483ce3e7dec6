import { type Change, historyOf, moveOf } from "../../api/history.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { findingArgument, withChosen } from "../../domain/findings/flags/catalog.ts";
import { dayOf, type ListView, textOf } from "../../terminal/view.ts";

export default defineCommand({
  summary: "Show who changed a finding, when and why",
  about: "The oldest change comes first.",
  effect: "read",
  scopes: ["vulnerabilities:read"],
  operations: ["GET /vulnerabilities/{vulnerabilityId}/history"],
  input: { id: findingArgument },
  examples: ["pentestctl vulns history 1"],

  async run(context, { id }) {
    const { api } = await connect(context);
    await context.out.list(await withChosen(context, api, id, (found) => historyOf(api, found)), view);
  },
});

function describe(change: Change): string {
  const moves = ["status", "severity"].flatMap((field) => moveOf(change, field) ?? []);
  const end = moveOf(change, "snoozed_until")?.to;
  const parts = moves.map(({ from, to }) => `${textOf(from)} → ${textOf(to)}`.trim());
  const until = end ? `until ${dayOf(end)}` : "";
  return [...parts, until && (moveOf(change, "status") ? until : `snoozed ${until}`)]
    .filter(Boolean)
    .join(", ");
}

const view: ListView<Change> = {
  empty: "The finding has not been changed.",
  columns: [
    { header: "When", value: (change) => change.created_at, kind: "time" },
    { header: "Change", value: describe },
    { header: "By", value: (change) => change.changed_by, optional: "last" },
    {
      header: "Note",
      value: ({ note, reason }) => [...new Set([note, reason].map(textOf))].filter(Boolean).join("; "),
    },
  ],
};
