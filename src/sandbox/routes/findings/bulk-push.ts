import * as v from "valibot";
import { needs } from "../../access/access.ts";
import type { Routes } from "../../http/call.ts";
import { bodyOf } from "../../http/requests.ts";
import { settled } from "../../http/settled.ts";
import { findingOf } from "./findings.ts";
import { push, Target } from "./tickets.ts";

const BulkPush = v.object({
  ...Target.entries,
  vulnerability_ids: v.pipe(v.array(v.string()), v.nonEmpty(), v.maxLength(100)),
});

export const bulkPushRoutes: Routes = (api) => {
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
