import * as v from "valibot";
import { needs } from "../../access/access.ts";
import type { App } from "../../http/call.ts";
import { bodyOf } from "../../http/requests.ts";
import { settled } from "../../http/settled.ts";
import type { Platform } from "../../platform.ts";
import { findingOf } from "./findings.ts";
import { push, Target } from "./tickets.ts";

const BulkPush = v.object({
  ...Target.entries,
  vulnerability_ids: v.pipe(v.array(v.string()), v.nonEmpty(), v.maxLength(100)),
});

export function bulkPushRoutes(api: App, platform: Platform): void {
  api.post("/vulnerabilities/bulk-push", needs("vulnerabilities:write"), async (call) => {
    const { vulnerability_ids, ...target } = await bodyOf(call, BulkPush);
    const results: object[] = [];
    for (const id of new Set(vulnerability_ids)) {
      const { error } = await settled(() =>
        push(platform, call.var.workspace, findingOf(platform, call, id), target),
      );
      results.push({ vulnerability_id: id, pushed: error === null, error });
    }
    return call.json({ results });
  });
}
