import { PROVIDER_NAMES } from "../../../api/tickets.ts";
import { groupBy } from "../../../input/grouping.ts";
import { type Column, type ListView, nameAndId, textOf } from "../../../terminal/view.ts";
import { plural, present, tally } from "../../../terminal/words.ts";
import { nameOf } from "../../findings/reference.ts";
import { mayBeWorse } from "../../findings/severity.ts";
import { NOTHING_SELECTED } from "../../findings/views/finding.ts";
import { noteOf } from "../../vulnerabilities/views.ts";
import { type Destination, storedNote } from "../flags.ts";
import type { Repeat } from "../live-ticket.ts";
import { groupKey, makesGroup, type Planned } from "../plan.ts";
import type { Pushed } from "../pusher.ts";

export const titleAndNumber = ({ input: { record }, value }: Planned) => ({
  title: record?.title ?? value?.ticket.title,
  display_number: record?.display_number,
});

/** Adds each finding's number and title. In CSV and TSV they go last, so that no older column moves. */
export function withTitles<T>(
  columns: Column<T>[],
  plannedOf: (row: T) => Planned,
  last: Column<T>[] = [],
): Pick<ListView<T>, "columns" | "forPeople"> {
  const factsOf = (row: T) => titleAndNumber(plannedOf(row));
  const number: Column<T> = {
    header: "#",
    value: (row) => factsOf(row).display_number,
    kind: "id",
    optional: "last",
  };
  const finding: Column<T> = { header: "Finding title", value: (row) => factsOf(row).title };
  const forPeople = columns.flatMap((column): Column<T>[] => {
    if (column.header === "ID") return [{ ...column, standIn: "#" }, number];
    return column.header === "Title"
      ? [{ ...column, value: (row) => column.value(row) ?? finding.value(row) }]
      : [column];
  });
  return { columns: [...columns, number, finding, ...last], forPeople: [...forPeople, ...last] };
}

export const titleOf = ({ input, value }: Planned): unknown => value?.ticket.title ?? input.finding?.title;

/** The plan as a table with totals. `only` is the value of --only, whose other rows are shown as skipped. */
export function planTable(items: Planned[], destination: Destination, only?: string): ListView<Planned> {
  const actionOf = ({ value, repeat }: Planned): string =>
    !value ? "failed" : repeat || (only && value.mode !== only) ? "skip" : value.mode;
  const asset: Column<Planned> = {
    header: "Asset",
    value: ({ input }) => (input.isUnattributed ? "no asset?" : ""),
  };
  return {
    title: `Tickets planned in ${PROVIDER_NAMES[destination.target.provider]}`,
    empty: NOTHING_SELECTED,
    summary: items.length > 0 ? [...totals(items, actionOf), ...storedNote(destination)] : [],
    ...withTitles<Planned>(
      [
        { header: "ID", value: ({ input }) => input.id, kind: "id" },
        { header: "Action", value: actionOf, kind: "state" },
        { header: "Destination", value: destinationOf },
        { header: "Via", value: ({ value }) => value?.destination?.via, optional: true },
        { header: "Title", value: (item) => item.error?.message ?? titleOf(item) },
        {
          header: "Priority",
          value: ({ value }) => value?.ticket.jira_priority ?? value?.ticket.priority,
          optional: true,
        },
        {
          header: "Group",
          value: ({ value }) => value?.pentest_group?.status,
          kind: "state",
          optional: true,
        },
        {
          header: "Assignee",
          value: ({ value }) => value?.assignee?.name ?? value?.assignee?.id,
          optional: true,
        },
        { header: "Due", value: ({ value }) => value?.ticket.due_date, kind: "id", optional: true },
      ],
      (item) => item,
      [
        ...(items.some(({ input }) => input.isUnattributed !== undefined) ? [asset] : []),
        { header: "Note", value: (item) => repeatNote(item) },
        {
          header: "Ticket",
          value: ({ repeat }) => repeat?.preview?.existing_ticket?.ticket_url,
          kind: "url",
          optional: true,
        },
        { header: "Status", value: unusualStatus, kind: "state", optional: "last" },
      ],
    ),
  };
}

function destinationOf({ value, repeat }: Planned): unknown {
  if (repeat) return repeat.preview?.existing_ticket?.remote_ticket_id;
  const { destination, existing_ticket: ticket } = value ?? {};
  return destination?.collection_name ?? destination?.collection_id ?? ticket?.remote_ticket_id;
}

function totals(items: Planned[], actionOf: (item: Planned) => string): string[] {
  const actions = new Map([["create", []], ["update", []], ...groupBy(items, actionOf)]);
  const counts = [...actions].map(([action, { length: count }]) =>
    action === "failed" ? `${count} without a preview` : `${count} to ${action}`,
  );
  const creates = items.filter((item) => actionOf(item) === "create");
  const destinations = creates.map(({ value }) =>
    nameAndId(value?.destination?.collection_name, value?.destination?.collection_id),
  );
  const groups = new Map(
    creates
      .filter(({ value }) => makesGroup(value))
      .map((item) => [groupKey(item), textOf(item.value?.pentest_group?.remote_name)]),
  );
  return [
    `${plural(items.length, "finding")}: ${counts.join(", ")}`,
    ...tally(destinations.map((name) => `new in ${name || "an unnamed destination"}`)).map(
      (line) => `  ${line}`,
    ),
    ...[...groups.values()].map((name) => `  New pentest group: ${name || "(not named yet)"}`),
  ];
}

/** Why a finding is skipped, or why an earlier decision does not cover it. */
export function repeatNote(
  { input: { record }, likeness, repeat: planned }: Planned,
  repeat = planned,
): string | undefined {
  if (!repeat) return record && likeness && noteOf({ finding: record, likeness });
  const { original, because } = repeat;
  if (because === "unattributed") return "belongs to no asset; to push it, give its id";
  if (original.id === record?.id)
    return `is ${textOf(original.status)}; to file it anyway, add --no-carry-triage`;
  return present([
    `repeats ${nameOf(original)}`,
    because === "triaged" && `which is ${textOf(original.status)}`,
    because === "in this run" && "filed in this run",
    because === "in doubt" && "whose push may still land",
    because !== "triaged" &&
      mayBeWorse(record?.severity, original.severity) &&
      `rose from ${textOf(original.severity)} to ${textOf(record?.severity)}`,
  ]).join(", ");
}

/** Why a push was skipped. */
export const pushNote = ({ planned, repeat, reason }: Pushed): string | undefined =>
  repeat ? repeatNote(planned, repeat) : reason;

/** A finding's status, unless it is the usual one. */
export const unusualStatus = ({ input: { record } }: Planned): unknown =>
  record?.status === "open" ? undefined : record?.status;

/** For the field `repeats` in JSON. A finding that is skipped for its own status repeats nothing. */
export const repeatedId = ({ input }: Planned, repeat?: Repeat): string | undefined =>
  repeat?.original.id === input.id ? undefined : repeat?.original.id;

export function previewJson(planned: Planned): object {
  const { input, value, error, repeat, likeness } = planned;
  const { title, display_number } = input.record ?? {};
  const skip = repeat && {
    action: "skip",
    repeats: repeatedId(planned, repeat),
    ticket_url: repeat.preview?.existing_ticket?.ticket_url ?? null,
  };
  return {
    ...value,
    vulnerability_id: input.id,
    display_number,
    title,
    status: unusualStatus(planned),
    unattributed: input.isUnattributed,
    ...(skip ?? { probably_repeats: likeness?.kind === "probable" ? likeness.original?.id : undefined }),
    reason: repeatNote(planned),
    error,
    dependencies_left_out: input.lacksDependencies,
  };
}
