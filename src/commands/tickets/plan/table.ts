import { NOTHING_SELECTED } from "../../../domain/findings/views/selection.ts";
import { groupBy } from "../../../input/grouping.ts";
import { type Column, type ListView, nameAndId, textOf } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";
import { repeatNote, unusualStatus } from "./notes.ts";
import { groupKey, makesGroup, type Planned } from "./plan.ts";
import { type Destination, PROVIDER_NAMES, storedNote } from "./target.ts";

export function titleAndNumber({ input: { record }, value }: Planned): {
  title: unknown;
  display_number: unknown;
} {
  return { title: record?.title ?? value?.ticket.title, display_number: record?.display_number };
}

/**
 * A person sees each finding's number after its id, and a title in every row. For a script the released
 * columns stay as they were, and these two follow them.
 */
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

const isByAsset = (items: Planned[]): boolean => items.some(({ input }) => input.isStray !== undefined);

const ASSET_COLUMN: Column<Planned> = {
  header: "Asset",
  value: ({ input }) => (input.isStray ? "no asset?" : ""),
};

const REPEAT_COLUMNS: Column<Planned>[] = [
  { header: "Note", value: (item) => repeatNote(item) },
  {
    header: "Ticket",
    value: ({ repeat }) => repeat?.preview?.existing_ticket?.ticket_url,
    kind: "url",
    optional: true,
  },
];

/** A whole selection at a glance. `only` marks what a push would leave out. */
export function planTable(items: Planned[], destination: Destination, only?: string): ListView<Planned> {
  const actionOf = ({ value, repeat }: Planned): string =>
    !value ? "failed" : repeat || (only && value.mode !== only) ? "skip" : value.mode;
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
        ...(isByAsset(items) ? [ASSET_COLUMN] : []),
        ...REPEAT_COLUMNS,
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
    ...[...groups.values()].map((name) => `  Pentest group to be made: ${name || "(not named yet)"}`),
  ];
}
