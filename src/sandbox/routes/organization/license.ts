import { needs } from "../../access/access.ts";
import type { App } from "../../http/call.ts";
import { DAY_MS, type Platform } from "../../platform.ts";
import { membersOf } from "./members.ts";

export function licenseRoutes(api: App, platform: Platform): void {
  const expires_at = platform.iso(200 * DAY_MS);

  api.get("/license", needs("license:read"), (call) => {
    const { workspace } = call.var;
    const usage = { seats: membersOf(platform, workspace).length, scans: workspace.scans.length };
    return call.json(
      workspace.plan === "enterprise"
        ? { state: "valid", expires_at, limits: { seats: 50, scans: 1000 }, usage }
        : { state: "unlicensed", expires_at: null, limits: null, usage },
    );
  });
}
