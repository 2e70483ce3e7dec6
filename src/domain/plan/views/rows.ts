import type { Column } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import { discreet, type Step, shownNameOf } from "../resources/kind.ts";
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
      { header: "Name", value: (step) => present([step.parent?.name, shownNameOf(step)]).join("/") },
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

  toJson(step) {
    const { kind, action, id, parent, spends, notes, waitsFor = [], obstacle, problem, error } = step;
    const changes = step.changes.map(({ key, old = null, new: wanted = null, forcesReplacement }) => [
      key,
      {
        old: discreet(step, key, old),
        new: discreet(step, key, wanted),
        forces_replacement: forcesReplacement || undefined,
      },
    ]);
    return {
      kind: kind.key,
      action,
      name: shownNameOf(step) || kind.key,
      id: id || null,
      changes: Object.fromEntries(changes),
      domain: parent?.name,
      spends: spends ? true : undefined,
      notes: notes.length > 0 ? notes : undefined,
      waits_for:
        waitsFor.length > 0 ? waitsFor.map(({ name, proof }) => ({ domain: name, proof })) : undefined,
      outcome: problem,
      error: error ?? obstacle,
    };
  },
};
