import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { visibleAssets } from "../../access/viewpoint.ts";
import { type Call, type Routes, refuse, settled } from "../../http/call.ts";
import { bodyOf, filled, given, optionalFlag } from "../../http/requests.ts";
import type { Repository, Scan } from "../../model.ts";
import { launch } from "../../simulation/launching.ts";
import { withDefaults } from "../../simulation/scan-options.ts";
import { policyOf, supplyScansOf, totalsOf } from "../../simulation/supply-chain.ts";
import { repositoryOf } from "../assets/assets.ts";
import { startAnswer } from "../scans/start.ts";
import { inventoryOf, OF_REPOSITORY, summaryOf } from "./inventories.ts";

const PolicyChanges = v.object({
  supply_chain_enabled: optionalFlag,
  supply_chain_pr_checks_enabled: optionalFlag,
  supply_chain_policy_mode: v.optional(filled),
});

export const supplyChainRoutes: Routes = (api, platform) => {
  const write = needs("supply_chain:write");

  const scan = (call: Call, repository: Repository): Scan => {
    const { workspace } = call.var;
    const { id, full_name } = repository;
    if (!policyOf(repository).enabled) refuse(409, `The policy of ${full_name} is not enabled`);
    if (supplyScansOf(workspace, repository).some(({ completed_at }) => !completed_at)) {
      refuse(409, `${full_name} is being scanned already`);
    }
    const options = { repository_ids: [id], engagement_type: "code_review", focus: "sandbox:supply-chain" };
    return launch(call, withDefaults(options));
  };

  api.get("/supply-chain/summary", needs("supply_chain:read"), (call) => {
    const all = visibleAssets(call, "repositories");
    const repositories = all.map((repository) => {
      const { id, full_name, provider } = repository;
      const latest = supplyScansOf(call.var.workspace, repository).at(-1);
      return {
        repository: { id, full_name, provider },
        summary: summaryOf(repository, inventoryOf(call, repository)),
        latest_supply_chain_scan: latest
          ? { id: latest.id, status: latest.status, created_at: latest.created_at }
          : null,
      };
    });
    const components = all.flatMap((repository) => inventoryOf(call, repository).components);
    return call.json({ totals: { repositories: all.length, ...totalsOf(components) }, repositories });
  });

  api.post("/supply-chain/pentest", write, async (call) => {
    const [started, skipped]: [object[], object[]] = [[], []];
    for (const repository of visibleAssets(call, "repositories")) {
      const { value, error } = await settled(() => scan(call, repository));
      if (value) started.push({ repository_id: repository.id, scan_id: value.id });
      else skipped.push({ repository_id: repository.id, reason: error });
    }
    return call.json({ started, skipped }, started.length > 0 ? 202 : 200);
  });

  api.post(`${OF_REPOSITORY}/scan`, write, (call) =>
    call.json(startAnswer(platform, scan(call, repositoryOf(call))), 202),
  );

  api.patch(`${OF_REPOSITORY}/policy`, write, async (call) => {
    const policy = policyOf(repositoryOf(call));
    const body = await bodyOf(call, PolicyChanges);
    const changes = {
      enabled: body.supply_chain_enabled,
      pr_checks_enabled: body.supply_chain_pr_checks_enabled,
      mode: body.supply_chain_policy_mode,
    };
    return call.json({ policy: Object.assign(policy, given(changes)) });
  });
};
