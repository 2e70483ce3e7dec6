import type { TicketTarget } from "../../../api/tickets.ts";
import { groupKey, makesGroup, type Planned } from "../../../features/tickets/plan.ts";
import { type Column, type ListView, nameAndId, textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";
import { PROVIDER_NAMES } from "./preview-card.ts";

export const NOTHING_SELECTED = "No findings are selected.";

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

/** A whole selection at a glance. `only` marks what a push would leave out. */
export function planTable(items: Planned[], { provider }: TicketTarget, only?: string): ListView<Planned> {
  const actionOf = ({ value }: Planned): string =>
    !value ? "failed" : only && value.mode !== only ? "skip" : value.mode;
  return {
    title: `Tickets planned in ${PROVIDER_NAMES[provider]}`,
    empty: NOTHING_SELECTED,
    summary: items.length > 0 ? totals(items, actionOf) : [],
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
      isByAsset(items) ? [ASSET_COLUMN] : [],
    ),
  };
}

function destinationOf({ value }: Planned): unknown {
  const { destination, existing_ticket: ticket } = value ?? {};
  return destination?.collection_name ?? destination?.collection_id ?? ticket?.remote_ticket_id;
}

export function tally(words: string[]): [word: string, count: number][] {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts];
}

function totals(items: Planned[], actionOf: (item: Planned) => string): string[] {
  const actions = new Map([["create", 0], ["update", 0], ...tally(items.map(actionOf))]);
  const counts = [...actions].map(([action, count]) =>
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
    ...tally(destinations).map(
      ([destination, count]) => `  ${count} new in ${destination || "an unnamed destination"}`,
    ),
    ...[...groups.values()].map((name) => `  Pentest group to be made: ${name || "(not named yet)"}`),
    ...(isByAsset(items) ? ["  A filter by asset also lets through old findings that have no asset."] : []),
  ];
}
