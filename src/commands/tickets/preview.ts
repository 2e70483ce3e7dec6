import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { storedNote } from "../../domain/tickets/flags.ts";
import { previewCard } from "../../domain/tickets/views/card.ts";
import { planTable, previewJson } from "../../domain/tickets/views/table.ts";
import { MODEL_OPERATIONS } from "../../domain/vulnerabilities/flags.ts";
import { usageError } from "../../errors.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import { preparePlan, TICKET_FLAGS } from "./planning.ts";

export default defineCommand({
  summary: "Preview the Jira or Linear tickets that a push would file",
  about:
    "Changes nothing. One finding is shown in full, and several as a table with totals. Filters and --all choose each " +
    "open vulnerability once, as a push does. Given an id, it does not check whether the flaw already has a ticket " +
    "from another scan; `tickets push --dry-run` does check that. JSON is always an array.",
  scopes: ["integrations:read"],
  operations: ["tickets.preview", ...MODEL_OPERATIONS],
  input: { ...TICKET_FLAGS, details: flag.toggle("Show each ticket in full") },
  examples: [
    "pentestctl tickets preview 1 --provider jira",
    "pentestctl tickets preview 1 2 3 --provider jira --details",
    "pentestctl tickets preview --min-severity high --provider linear",
  ],

  async run(context, input) {
    const { out, say, settings, system } = context;
    if (input.details && settings.columns) throw usageError("--details and --columns do not go together");
    const { destination, makePlan } = await preparePlan(context, input, "previews");
    const items = await makePlan();
    const isOne =
      input.ids.length <= 1 && input.ids[0] !== "-" && items.length === 1 && !items[0]?.input.finding;
    const forPeople =
      settings.format === undefined || settings.format === "table" || settings.format === "markdown";

    if (forPeople && !settings.columns && (isOne || input.details)) {
      const shown = isOne ? items.filter(({ value }) => value) : items;
      // A card says which setting chose the collection, but a failed preview has no card.
      if (items.some(({ error }) => error)) for (const note of storedNote(destination)) say.line(note);
      await out.record(
        undefined,
        shown.map((item) => previewCard(item, destination)),
      );
    } else {
      await out.list(items, planTable(items, destination), previewJson);
      if (forPeople && system.stdout.isTTY && items.length > 0) {
        say.note("Add --details to see each ticket in full.", "muted");
      }
    }
    throwIfAnyFailed(items, "previews");
  },
});
