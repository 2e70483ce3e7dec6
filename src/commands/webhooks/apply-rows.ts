import type { Values } from "../../domain/plan/file.ts";
import type { Step } from "../../domain/plan/resources/kind.ts";
import type { RowFormat } from "../../domain/plan/views/index.ts";
import { stepColumns } from "../../domain/plan/views/rows.ts";
import { textsIn } from "../../input/json.ts";
import { without } from "../../input/sets.ts";
import { present } from "../../terminal/words.ts";

const changedIn = ({ changes }: Step): Values => Object.fromEntries(changes.map((one) => [one.key, one.new]));

function changesOf(step: Step): string {
  const { action, old } = step;
  const { events, active, business_unit } = changedIn(step);
  const [before, after] = [textsIn(events && old.events), textsIn(events)];
  const added = without(after, before).map((name) => (action === "update" ? `+${name}` : name));
  const unit = action === "delete" ? (old.business_unit ?? undefined) : business_unit;
  return present([
    [...added, ...without(before, after).map((name) => `-${name}`)].join(" "),
    active === false ? "disabled" : active && action === "update" && "enabled",
    unit !== undefined && (unit === null ? "for the whole workspace" : `for the unit ${unit}`),
  ]).join("; ");
}

/** What a script gets from `webhooks apply`. */
export const WEBHOOK_ROWS: RowFormat = {
  isForPipes: true,
  columns(isDone) {
    const { action, id, outcome, error } = stepColumns(isDone);
    return [
      action,
      { header: "URL", value: ({ name }) => name, kind: "url" },
      id,
      { header: "Changes", value: changesOf },
      outcome,
      error,
    ];
  },
  toJson: (step) => ({
    action: step.action,
    url: step.name,
    id: step.id ?? null,
    business_unit: { ...step.old, ...step.wanted }.business_unit ?? undefined,
    changes: step.action === "update" ? changedIn(step) : undefined,
    outcome: step.problem,
    error: step.error,
  }),
};
