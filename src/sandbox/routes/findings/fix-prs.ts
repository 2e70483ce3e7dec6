import { needs } from "../../access/access.ts";
import { type App, refuse } from "../../http/call.ts";
import type { Platform } from "../../platform.ts";
import { pullRequestUrl } from "../../samples/pull-requests.ts";
import { fixPrObstacle } from "../../simulation/fix-prs.ts";
import { findingOf } from "./findings.ts";

export function fixPrRoutes(api: App, platform: Platform): void {
  const write = needs("vulnerabilities:write");

  api.post("/vulnerabilities/:id/create-fix-pr", write, (call) => {
    const finding = findingOf(platform, call);
    const obstacle = fixPrObstacle(finding);
    if (obstacle) refuse(409, obstacle);
    finding.meta.fixPrUrl = pullRequestUrl(String(finding.target), 100 + platform.count("fix pull request"));
    return call.json({ vulnerability_id: finding.id, fix_pr_url: finding.meta.fixPrUrl }, 201);
  });

  api.delete("/vulnerabilities/:id/fix-pr", write, (call) => {
    findingOf(platform, call).meta.fixPrUrl = undefined;
    return call.body(null, 204);
  });

  api.get("/fix-pr-settings", needs("vulnerabilities:read"), (call) =>
    call.json({ title_template: null, branch_prefix: "security/" }),
  );
}
