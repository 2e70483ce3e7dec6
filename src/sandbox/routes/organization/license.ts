import { needs } from "../../access/access.ts";
import type { Routes } from "../../http/call.ts";
import { DAY_MS } from "../../platform.ts";
import { membersOf } from "./members.ts";

export const licenseRoutes: Routes = (api, platform) => {
  const expires_at = platform.iso(200 * DAY_MS);

  api.get("/license", needs("license:read"), (call) => {
    const { workspace } = call.var;
    const usage = { seats: membersOf(workspace).length, scans: workspace.scans.length };
    return call.json(
      workspace.plan === "enterprise"
        ? { state: "valid", expires_at, limits: { seats: 50, scans: 1000 }, usage }
        : { state: "unlicensed", expires_at: null, limits: null, usage },
    );
  });
};
