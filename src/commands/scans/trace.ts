import { route } from "../../api/operations.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { fullFlag } from "../../cli/resource/reads.ts";
import { connect } from "../../cli/session.ts";
import { showAnswer } from "../../cli/steps/answer.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { LIST_FLAGS, limitOf, showPages } from "../../cli/steps/listing.ts";
import { scanOrLatest, scansOrLatest } from "../../domain/scans/flags/catalog.ts";
import { CliError, Exit } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { type List, type ListOptions, openList } from "../../http/lists.ts";
import { Anything, unwrap } from "../../http/response.ts";
import type { Row } from "../../http/rows.ts";
import { collect, nameAndId, textOf } from "../../terminal/view.ts";
import { agents, asTree } from "./agents/catalog.ts";
import { followFlag, followScan } from "./agents/following.ts";
import { STEP_COLUMNS, withoutPayload } from "./agents/steps.ts";

export default defineCommand({
  summary: "Show what one agent of a scan did, step by step",
  about:
    "The oldest step comes first. A trace can hold the target's passwords, so the arguments and results of " +
    "tools show only with --full, in JSON too.",
  operations: ["trace.list", "trace.get"],
  input: {
    id: scanOrLatest,
    agent: agents.flag("The agent (if left out, a terminal prompts and a script gets the root agent)"),
    tool: flag.word("name", "Only the steps of this tool"),
    step: flag.id("id", "Show only this step, by id, without shortening it", {
      conflicts: ["agent", "tool", "follow", "limit", "all"],
    }),
    full: fullFlag,
    follow: followFlag("new steps"),
    ...LIST_FLAGS,
  },
  examples: [
    "pentestctl scans trace scan_c104e751 --follow",
    "pentestctl scans trace scan_c104e751 --step evt_1 --full",
    "pentestctl scans trace scan_c104e751 --agent agent_recon --all",
  ],

  async run(context, input) {
    const session = await connect(context);
    const { api } = session;
    const { id } = await chooseRecord(context, api, scansOrLatest, input.id);
    const complete = (step: Row): Row => (input.full ? step : withoutPayload(step));
    if (input.step) {
      const step = unwrap(await api.get(route("trace.get", id, input.step), Anything), "step");
      return showAnswer(context, complete(step), { title: `Step ${input.step}` });
    }

    const query = { agent_id: await chooseAgent(context, api, id, input.agent), tool_name: input.tool };
    const open = (reader: Api, more: ListOptions): List<Row> =>
      openList(reader, route("trace.list", id), { query, ...more });
    if (!input.follow) {
      const view = { columns: STEP_COLUMNS, isWhole: input.full, empty: "No steps yet." };
      return showPages(context, open(api, { limit: limitOf(context) }), view, { complete });
    }

    const told = new Set<string>();
    let from: Query | undefined;
    await followScan(context, session, id, STEP_COLUMNS, async (reader) => {
      const list = open(reader, { from });
      const steps = await collect(list);
      from = list.lastPage;
      return steps.filter((step) => told.size < told.add(textOf(step.event_id ?? step)).size).map(complete);
    });
  },
});

async function chooseAgent(context: Context, api: Api, scan: string, typed?: string): Promise<string> {
  if (typed || context.ask.available)
    return (await chooseRecord(context, api, agents.catalogIn(scan), typed)).id;
  const [root] = asTree(await agents.all(api, [scan])).keys();
  if (!root) throw new CliError(Exit.notFound, "not_found", `the scan ${scan} has no agents yet`);
  context.say.line(`The steps of ${nameAndId(root.name, root.id)}; --agent names another.`, "muted");
  return root.id;
}
