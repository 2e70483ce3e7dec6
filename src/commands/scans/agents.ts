import type { PlainRecord } from "../../api/records.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import { scanOrLatest, scansOrLatest } from "../../domain/scans/flags/catalog.ts";
import type { Api } from "../../http/client.ts";
import type { Row } from "../../http/rows.ts";
import { type Column, textOf } from "../../terminal/view.ts";
import { plural } from "../../terminal/words.ts";
import { agents, asTree } from "./agents/catalog.ts";
import { followFlag, followScan } from "./agents/following.ts";

const LIVE_COLUMNS: Column<Row>[] = [
  { header: "ID", value: ({ id }) => id, kind: "id", liveWidth: 14 },
  { header: "Status", value: ({ status }) => status, kind: "state", liveWidth: 9 },
  { header: "Name", value: ({ name }) => name, liveWidth: 20 },
  { header: "Findings", value: ({ finding_count: count }) => plural(Number(count ?? 0), "finding") },
];

export default defineCommand({
  summary: "List the agents of a scan, as a tree",
  operations: ["agents.list"],
  input: { id: scanOrLatest, follow: followFlag("each change"), ...LIST_FLAGS },
  examples: ["pentestctl scans agents scan_c104e751", "pentestctl scans agents scan_c104e751 --follow"],

  async run(context, input) {
    const session = await connect(context);
    const { api } = session;
    const { id } = await chooseRecord(context, api, scansOrLatest, input.id);
    const read = async (reader: Api) => asTree(await agents.all(reader, [id]));

    if (input.follow) {
      const told = new Map<string, string>();
      const hasChanged = ({ id: agent, status, finding_count }: PlainRecord): boolean => {
        const [was, is] = [told.get(agent), textOf([status, finding_count])];
        told.set(agent, is);
        return was !== is;
      };
      return followScan(context, session, id, LIVE_COLUMNS, async (reader) =>
        [...(await read(reader)).keys()].filter(hasChanged),
      );
    }

    const tree = await read(api);
    const { columns, empty } = agents.listView(api, "This scan has no agents yet.");
    const indented = (agent: PlainRecord): string => {
      const depth = tree.get(agent) ?? 0;
      return `${depth > 0 ? `${"\u00A0\u00A0".repeat(depth - 1)}└\u00A0` : ""}${textOf(agent.name)}`;
    };
    const forPeople = columns
      .filter(({ header }) => header !== "Parent")
      .map((column) =>
        column.header === "Name"
          ? { ...column, value: indented }
          : { ...column, optional: column.header === "Started" },
      );
    await showSome(context, [...tree.keys()], limitOf(context), { columns, forPeople, empty });
  },
});
