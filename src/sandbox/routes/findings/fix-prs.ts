import { needs } from "../../access/guards.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { pullRequestUrl } from "../../samples/pull-requests.ts";
import { fixPrObstacle } from "../../simulation/records.ts";
import { findingOf } from "./findings.ts";

export const fixPrRoutes: Routes = (api, platform) => {
  const write = needs("vulnerabilities:write");

  api.post("/vulnerabilities/:id/create-fix-pr", write, (call) => {
    const finding = findingOf(call);
    const obstacle = fixPrObstacle(finding);
    if (obstacle) refuse(409, obstacle);
    finding.meta.fixPrUrl = pullRequestUrl(String(finding.target), 100 + platform.count("fix pull request"));
    return call.json({ vulnerability_id: finding.id, fix_pr_url: finding.meta.fixPrUrl }, 201);
  });

  api.delete("/vulnerabilities/:id/fix-pr", write, (call) => {
    findingOf(call).meta.fixPrUrl = undefined;
    return call.body(null, 204);
  });

  api.get("/fix-pr-settings", needs("vulnerabilities:read"), (call) =>
    call.json({ title_template: null, branch_prefix: "security/" }),
  );
};
