import { type Change, fieldChange, historyOf } from "../../api/history.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { findings } from "../../domain/findings/flags/catalog.ts";
import { describeState } from "../../domain/findings/views/detail.ts";
import { MODEL_OPERATIONS } from "../../domain/vulnerabilities/flags.ts";
import { dayOf, type ListView, textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";
import { findingArgument } from "./argument.ts";
import { lookUpStates } from "./states.ts";

export default defineCommand({
  summary: "Show who changed a finding, when and why",
  about: "The oldest change comes first. If a decision on another finding covers this one, a line names it.",
  scopes: ["vulnerabilities:read"],
  operations: MODEL_OPERATIONS,
  input: { id: findingArgument },
  examples: ["pentestctl vulns history 1"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const { id: found } = await chooseRecord(context, api, findings, id);
    const changes = await historyOf(api, found);
    const vulnerability = (await lookUpStates(context, api, [{ id: found }])).get(found);
    const own = vulnerability?.occurrences.find(({ finding }) => finding.id === found);
    const isCovered = vulnerability && own?.decision && own.decision.on !== own;
    const summary = isCovered ? [`Its vulnerability is ${describeState(vulnerability, own.finding)}.`] : [];
    await context.out.list(changes, { ...view, summary });
    if (context.out.isJson) for (const line of summary) context.say.line(line);
  },
});

function describe(change: Change): string {
  const changes = ["status", "severity"].flatMap((field) => fieldChange(change, field) ?? []);
  const end = fieldChange(change, "snoozed_until")?.to;
  const parts = changes.map(({ from, to }) => `${textOf(from)} → ${textOf(to)}`.trim());
  const until = end ? `until ${dayOf(end)}` : "";
  return present([...parts, until && (fieldChange(change, "status") ? until : `snoozed ${until}`)]).join(
    ", ",
  );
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
