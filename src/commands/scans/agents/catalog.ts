import type { PlainRecord } from "../../../api/records.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { scanOrLatest } from "../../../domain/scans/flags/catalog.ts";
import { groupBy } from "../../../input/grouping.ts";

export const agents = resource({
  noun: "agent",
  routes: "agents",
  within: { key: "id", flag: scanOrLatest, example: "scan_c104e751" },
  group: "scans",
  listVerb: "agents",
  name: "name",
  example: "agent_root",
  columns: [
    ["Status", "status", "state"],
    ["Name", "name"],
    ["Task", "task"],
    ["Findings", "finding_count"],
    ["Parent", "parent_id", "id"],
    ["Started", "created_at", "time"],
  ],
});

/** Each agent below the one that started it, with how deep it is. One whose parent is unknown is a root. */
export function asTree(all: PlainRecord[]): Map<PlainRecord, number> {
  const children = groupBy(all, ({ parent_id }) => parent_id);
  const depths = new Map<PlainRecord, number>();
  const visit = (agent: PlainRecord, depth: number): void => {
    if (depths.has(agent)) return;
    depths.set(agent, depth);
    for (const child of children.get(agent.id) ?? []) visit(child, depth + 1);
  };
  const ids = new Set<unknown>(all.map(({ id }) => id));
  for (const agent of [...all.filter(({ parent_id }) => !ids.has(parent_id)), ...all]) visit(agent, 0);
  return depths;
}
