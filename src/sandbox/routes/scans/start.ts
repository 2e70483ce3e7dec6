import { needs } from "../../access/access.ts";
import type { Routes } from "../../http/call.ts";
import { idempotent } from "../../http/idempotency.ts";
import { bodyOf } from "../../http/requests.ts";
import type { Scan } from "../../model.ts";
import type { Platform } from "../../platform.ts";
import { launch } from "../../simulation/launching.ts";
import { ScanOptions } from "../../simulation/scan-options.ts";
import { scanIdField } from "../../views/rows.ts";

export function startAnswer(platform: Platform, scan: Scan): object {
  return { ...scanIdField(platform, scan), title: scan.title, status: scan.status };
}

export const scanStartRoutes: Routes = (api, platform) => {
  api.post("/scans", needs("scans:write"), async (call) => {
    const body = await bodyOf(call, ScanOptions);
    return idempotent(call, { body, status: 201 }, () => {
      const scan = launch(call, body);
      return () => startAnswer(platform, scan);
    });
  });
};
