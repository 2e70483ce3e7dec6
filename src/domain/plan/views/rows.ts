import type { Column } from "../../../terminal/view.ts";
import type { Step } from "../resources/kind.ts";
import type { RowFormat } from "./index.ts";
import { changeText, outcomeOf } from "./text.ts";

/** The columns that every format of rows has. */
export const stepColumns = (
  isDone: boolean,
): Record<"action" | "id" | "outcome" | "error", Column<Step>> => ({
  action: { header: "Action", value: ({ action }) => action, kind: "state" },
  id: { header: "ID", value: ({ id }) => id, kind: "id" },
  outcome: { header: "Outcome", value: (step) => outcomeOf(step, isDone), kind: "state" },
  error: { header: "Error", value: ({ error }) => error?.message },
});

export const ROWS: RowFormat = {
  columns(isDone) {
    const { action, id, outcome, error } = stepColumns(isDone);
    return [
      { header: "Kind", value: ({ kind }) => kind.key },
      action,
      { header: "Name", value: ({ name, parent }) => (parent ? `${parent.name}/${name}` : name) },
      id,
      {
        header: "Changes",
        value: (step) => step.changes.map((one) => `${one.key}: ${changeText(step, one)}`).join("; "),
      },
      { header: "Spends", value: ({ spends }) => spends },
      outcome,
      error,
    ];
  },

  toJson: ({
    kind,
    action,
    name,
    id,
    parent,
    changes,
    spends,
    notes,
    waitsFor,
    obstacle,
    problem,
    error,
  }) => ({
    kind: kind.key,
    action,
    name: name || kind.key,
    id: id || null,
    changes: Object.fromEntries(
      changes.map(({ key, old = null, new: wanted = null, forcesReplacement }) => [
        key,
        { old, new: wanted, forces_replacement: forcesReplacement || undefined },
      ]),
    ),
    domain: parent?.name,
    spends: spends ? true : undefined,
    notes: notes.length > 0 ? notes : undefined,
    waits_for: waitsFor?.length ? waitsFor.map(({ name: domain, proof }) => ({ domain, proof })) : undefined,
    outcome: problem,
    error: error ?? obstacle,
  }),
};
