import * as v from "valibot";
import { needs } from "../../access/access.ts";
import { visibleFindings } from "../../access/viewpoint.ts";
import { type App, refuse } from "../../http/call.ts";
import { idempotent } from "../../http/idempotency.ts";
import { optionalBodyOf, optionalText } from "../../http/requests.ts";
import type { Platform } from "../../platform.ts";
import { launch } from "../../simulation/launching.ts";
import { optionsOf, templateOf } from "../../simulation/scan-options.ts";
import { retestActive } from "../../simulation/scanning.ts";
import { readyUploads } from "../../simulation/uploads.ts";
import { sum } from "../../views/tally.ts";
import { scanOf } from "./scans.ts";
import { startAnswer } from "./start.ts";

const RetestAll = v.object({ scope: optionalText, upload_ids: v.optional(v.array(v.string()), []) });

export function scanRepeatRoutes(api: App, platform: Platform): void {
  api.get("/scans/:id/template", needs("scans:read"), (call) =>
    call.json(templateOf(optionsOf(scanOf(call)))),
  );

  api.post("/scans/:id/rerun", needs("scans:write"), (call) =>
    idempotent(platform, call, { status: 201 }, () => {
      const { token, workspace } = call.var;
      const earlier = scanOf(call);
      if (earlier.meta.kind === "retest") refuse(409, "A retest cannot be rerun");
      const scan = launch(platform, call, optionsOf(earlier));
      retestActive(platform, workspace, visibleFindings(token, earlier));
      return () => startAnswer(platform, scan);
    }),
  );

  api.post("/scans/:id/retest-all", needs("scans:write"), async (call) => {
    const { token, workspace } = call.var;
    const scan = scanOf(call);
    const { upload_ids } = await optionalBodyOf(call, RetestAll);
    if (!scan.completed_at) refuse(409, "This scan has not ended yet");
    for (const { meta } of readyUploads(platform, workspace, upload_ids)) meta.isUsed = true;
    const findings = visibleFindings(token, scan);
    const batches = retestActive(platform, workspace, findings);
    const accepted = sum(batches, (batch) => batch.accepted);
    return call.json({ accepted, total: findings.length, batches }, accepted > 0 ? 202 : 200);
  });
}
