import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Routes, settled } from "../../http/call.ts";
import { bodyOf, optionalText, valid } from "../../http/requests.ts";
import type { Finding, Workspace } from "../../model.ts";
import { addGroup, addTicket, groupingOf, previewOf, ticketOf } from "../../simulation/ticketing.ts";
import { findingOf } from "./findings.ts";

const Target = v.object({
  provider: v.picklist(["jira", "linear"]),
  collection_id: optionalText,
});

const GROUP_CREATION_MS = 20;

/** Files a finding's ticket, or syncs the one that it has. */
async function push(
  workspace: Workspace,
  finding: Finding,
  { provider, collection_id }: v.InferOutput<typeof Target>,
): Promise<void> {
  const { pentest_group } = previewOf(workspace, provider, finding, collection_id);
  const scan = pentest_group?.status === "pending" && groupingOf(workspace, provider, finding)?.scan;
  if (scan) {
    // Like a real provider it takes a moment, so two pushes at once would each make the group.
    await delay(GROUP_CREATION_MS);
    addGroup(workspace, provider, scan);
  }
  const linked = ticketOf(workspace, provider, finding);
  if (linked) linked.updates++;
  else addTicket(workspace, provider, finding, collection_id);
}

const BulkPush = v.object({
  ...Target.entries,
  vulnerability_ids: v.pipe(v.array(v.string()), v.nonEmpty(), v.maxLength(100)),
});

export const ticketRoutes: Routes = (api) => {
  api.get("/vulnerabilities/:id/preview", needs("integrations:read"), (call) => {
    const { provider, collection_id } = valid(Target, call.req.query(), 400);
    return Response.json(previewOf(call.var.workspace, provider, findingOf(call), collection_id));
  });

  api.post("/vulnerabilities/:id/push", needs("vulnerabilities:write"), async (call) => {
    const target = await bodyOf(call, Target);
    await push(call.var.workspace, findingOf(call), target);
    return call.json({ pushed: true });
  });

  api.post("/vulnerabilities/bulk-push", needs("vulnerabilities:write"), async (call) => {
    const { vulnerability_ids, ...target } = await bodyOf(call, BulkPush);
    const results: object[] = [];
    for (const id of new Set(vulnerability_ids)) {
      const { error } = await settled(() => push(call.var.workspace, findingOf(call, id), target));
      results.push({ vulnerability_id: id, pushed: error === null, error });
    }
    return call.json({ results });
  });
};
