import * as v from "valibot";
import { needs } from "../../access/access.ts";
import { visibleFindings } from "../../access/viewpoint.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { idempotent } from "../../http/idempotency.ts";
import { optionalBodyOf, optionalText } from "../../http/requests.ts";
import { launch } from "../../simulation/launching.ts";
import { optionsOf, templateOf } from "../../simulation/scan-options.ts";
import { retestActive } from "../../simulation/scanning.ts";
import { readyUploads } from "../../simulation/uploads.ts";
import { sum } from "../../views/tally.ts";
import { scanOf } from "./scans.ts";
import { startAnswer } from "./start.ts";

const RetestAll = v.object({ scope: optionalText, upload_ids: v.optional(v.array(v.string()), []) });

export const scanRepeatRoutes: Routes = (api, platform) => {
  api.get("/scans/:id/template", needs("scans:read"), (call) =>
    call.json(templateOf(optionsOf(scanOf(call)))),
  );

  api.post("/scans/:id/rerun", needs("scans:write"), (call) =>
    idempotent(call, { status: 201 }, () => {
      const { token, workspace } = call.var;
      const earlier = scanOf(call);
      if (earlier.meta.kind === "retest") refuse(409, "A retest cannot be rerun");
      const scan = launch(call, optionsOf(earlier));
      retestActive(workspace, visibleFindings(token, earlier));
      return () => startAnswer(platform, scan);
    }),
  );

  api.post("/scans/:id/retest-all", needs("scans:write"), async (call) => {
    const { token, workspace } = call.var;
    const scan = scanOf(call);
    const { upload_ids } = await optionalBodyOf(call, RetestAll);
    if (!scan.completed_at) refuse(409, "This scan has not ended yet");
    for (const { meta } of readyUploads(workspace, upload_ids)) meta.isUsed = true;
    const findings = visibleFindings(token, scan);
    const batches = retestActive(workspace, findings);
    const accepted = sum(batches, (batch) => batch.accepted);
    return call.json({ accepted, total: findings.length, batches }, accepted > 0 ? 202 : 200);
  });
};
