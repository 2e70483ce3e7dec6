import { eventsOf, unitOf } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { CliError } from "../../../errors.ts";
import { without } from "../../../input/sets.ts";
import type { Column, ListView } from "../../../terminal/view.ts";
import { present, tally } from "../../../terminal/words.ts";
import type { Step } from "./plan.ts";

/** A step, and how it went. */
export interface Row {
  step: Step;
  id?: string;
  /** Unset while it is only planned, and once it is done. */
  problem?: "secret_lost" | "skipped" | "failed" | "unknown";
  error?: CliError;
}

const DONE = { create: "created", update: "updated", delete: "deleted", keep: "kept" };

export const isChange = ({ step }: Row): boolean => step.action !== "keep";

function changesOf({ action, fields, webhook }: Step): string {
  const { events, is_active, business_unit } = fields;
  const before = webhook && eventsOf(webhook);
  const [added, dropped] =
    events && before ? [without(events, before), without(before, events)] : [events ?? [], []];
  const unit = action === "delete" ? (unitOf(webhook) ?? undefined) : business_unit;
  return present([
    [...added.map((name) => (before ? `+${name}` : name)), ...dropped.map((name) => `-${name}`)].join(" "),
    is_active === false ? "disabled" : is_active && before && "enabled",
    unit !== undefined && (unit === null ? "for the whole workspace" : `for the unit ${unit}`),
  ]).join("; ");
}

function viewOf(rows: Row[], isDone: boolean): ListView<Row> {
  const outcomeOf = ({ step, problem }: Row): string | undefined =>
    problem ?? (isDone ? DONE[step.action] : undefined);
  const action: Column<Row> = { header: "Action", value: ({ step }) => step.action, kind: "state" };
  const url: Column<Row> = { header: "URL", value: ({ step }) => step.url, kind: "url" };
  const id: Column<Row> = { header: "ID", value: (row) => row.id, kind: "id" };
  const changes: Column<Row> = { header: "Changes", value: ({ step }) => changesOf(step), optional: isDone };
  const outcome: Column<Row> = { header: "Outcome", value: outcomeOf, kind: "state" };
  const error: Column<Row> = { header: "Error", value: (row) => row.error?.message };
  const words = rows.map(
    (row) =>
      (isDone ? outcomeOf(row) : `to ${row.step.action}`)?.replace("secret_lost", "with a lost secret") ?? "",
  );
  const counts = tally(words).join(", ");
  const hasFailed = rows.some(({ problem }) => problem);
  return {
    columns: [action, url, id, changes, outcome, error],
    forPeople: [...(isDone && !hasFailed ? [outcome] : [action, outcome]), url, id, changes, error],
    summary: [
      rows.some((row) => isChange(row) || row.problem)
        ? counts
        : `Nothing to change${counts && `: ${counts}`}.`,
    ],
  };
}

function toJson({ step, id, problem, error }: Row): object {
  const { action, url, fields, webhook } = step;
  const { is_active: active, ...others } = fields;
  const unit = fields.business_unit === undefined && webhook ? unitOf(webhook) : fields.business_unit;
  return {
    action,
    url,
    id: id ?? null,
    business_unit: unit ?? undefined,
    changes: action === "update" ? { ...others, active } : undefined,
    outcome: problem,
    error,
  };
}

/** A person sees only what differs, and the counts. */
export function showRows({ out }: Context, rows: Row[], { isDone }: { isDone: boolean }): Promise<void> {
  const shown = out.isForPeople ? rows.filter((row) => isChange(row) || row.problem) : rows;
  return out.list(shown, viewOf(rows, isDone), toJson);
}

/** On stderr, before the question. */
export async function showPlan(context: Context, rows: Row[]): Promise<void> {
  const { say } = context;
  say.rendered(await context.sideTable(rows.filter(isChange), viewOf(rows, false)));
}
