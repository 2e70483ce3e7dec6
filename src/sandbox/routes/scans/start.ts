import { needs } from "../../access.ts";
import type { App } from "../../http.ts";
import { idempotent } from "../../idempotency.ts";
import { launch } from "../../launching.ts";
import type { Scan } from "../../model.ts";
import type { Platform } from "../../platform.ts";
import { bodyOf } from "../../requests.ts";
import { ScanOptions } from "../../scan-options.ts";
import { scanIdField } from "../../views.ts";

export function startAnswer(platform: Platform, scan: Scan): object {
  return { ...scanIdField(platform, scan), title: scan.title, status: scan.status };
}

export function scanStartRoutes(api: App, platform: Platform): void {
  api.post("/scans", needs("scans:write"), async (call) => {
    const body = await bodyOf(call, ScanOptions);
    return idempotent(platform, call, { body, status: 201 }, () => {
      const scan = launch(platform, call, body);
      return () => startAnswer(platform, scan);
    });
  });
}
