import { HEALTH_STATES, healthOf, listWebhooks, type Webhook } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { Exit } from "../../errors.ts";
import { runBatch } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import type { Column, ListView } from "../../terminal/view.ts";
import { failingSince } from "./log/reader.ts";

export default defineCommand({
  summary: "List webhooks and their health",
  about:
    "A webhook is `failing` if its last delivery attempt failed. It has been failing since the first " +
    "delivery after its last success.",
  operations: ["webhooks.list", "deliveries.list"],
  input: {
    state: flag.choice("state", "Only webhooks in this state", HEALTH_STATES, { alias: "status" }),
    ...LIST_FLAGS,
  },
  examples: ["pentestctl webhooks list", "pentestctl webhooks list --status failing"],

  async run(context, { state }) {
    const { api } = await connect(context);
    const all = (await listWebhooks(api)).filter((webhook) => !state || healthOf(webhook) === state);
    const limit = limitOf(context);
    const rows = await withFailingSince(context, api, all.slice(0, limit));
    const empty = state
      ? `No webhook is ${state}.`
      : "No webhooks yet. Make one with: pentestctl webhooks create";
    await showSome(context, rows, limit, withSinceColumn(webhooks.listView(api, empty)), all.length);
  },
});

/** The list is worth showing even where a log cannot be read. */
async function withFailingSince({ say, settings }: Context, api: Api, some: Webhook[]): Promise<Webhook[]> {
  const items = await runBatch(
    some,
    { ...settings, stopsAt: ({ exit }) => exit === Exit.temporary },
    async (webhook) => (healthOf(webhook) === "failing" ? failingSince(api.quietly, webhook) : null),
  );
  const error = items.find((item) => item.error)?.error;
  if (error) say.warn(`could not find out when the failing webhooks began to fail: ${error.message}`);
  return items.map(({ input, value = null }) => ({ ...webhooks.complete(api, input), failing_since: value }));
}

/** Scripts get the column last. People see it beside the state, and a narrow terminal drops the events instead. */
function withSinceColumn({ columns, empty }: ListView<Webhook>): ListView<Webhook> {
  const since: Column<Webhook> = { header: "Failing since", value: (row) => row.failing_since, kind: "time" };
  const forPeople = columns.flatMap((column): Column<Webhook>[] => {
    if (column.header === "State") return [column, since];
    return [column.header === "Events" ? { ...column, optional: "last" } : column];
  });
  return { columns: [...columns, since], forPeople, empty };
}
