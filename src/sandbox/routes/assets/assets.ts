import * as v from "valibot";
import { requireUnit } from "../../access/access.ts";
import { needs } from "../../access/guards.ts";
import { visibleAssets } from "../../access/viewpoint.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { contains } from "../../http/filters.ts";
import { pageOf } from "../../http/paging.ts";
import { bodyOf, filled, given, optionalFlag, optionalTexts } from "../../http/requests.ts";
import type { AnyAsset, Domain, Repository } from "../../model.ts";
import { allAssets, nameOf } from "../../simulation/records.ts";
import { deleted, named } from "../../store.ts";

const PAGE_SIZE = 25;

export const LABELS = { business_unit: v.nullish(filled), tags: optionalTexts };
export const CONTEXT = { context: v.nullish(v.string()) };

const CHANGES = {
  domains: v.object({ ...LABELS, ...CONTEXT }),
  repositories: v.object({
    ...LABELS,
    pr_review_enabled: optionalFlag,
    pr_review_approvals_enabled: optionalFlag,
    pr_review_non_blocking: optionalFlag,
    pr_review_on_push: optionalFlag,
  }),
};

export const domainOf = (call: Call): Domain => named(call, visibleAssets(call, "domains"), "Domain");

export const repositoryOf = (call: Call): Repository =>
  named(call, visibleAssets(call, "repositories"), "Repository");

/** Refuses a new asset whose name is taken, or whose business unit is not the token's. */
export function admit(call: Call, name: string, unit: string | null = null): void {
  requireUnit(call, unit);
  if (allAssets(call.var.workspace).some((asset) => nameOf(asset) === name)) {
    refuse(409, `${name} exists already`);
  }
}

/** Oldest first, unless an order is asked for. */
function ordered(call: Call, assets: AnyAsset[]): AnyAsset[] {
  const { sort_by, sort_order = sort_by ? "desc" : "asc" } = call.req.query();
  if (sort_by === "last_scan_at")
    assets.sort((a, b) => (a.last_scan_at ?? "").localeCompare(b.last_scan_at ?? ""));
  return sort_order === "desc" ? assets.reverse() : assets;
}

export const assetRoutes: Routes = (api) => {
  for (const kind of ["domains", "repositories"] as const) {
    const assetOf = (call: Call): AnyAsset => named(call, visibleAssets(call, kind), "Asset");

    api.get(`/${kind}`, needs("assets:read"), (call) => {
      const { search, business_unit, tags, verified } = call.req.query();
      const matches = visibleAssets(call, kind).filter(
        (asset) =>
          contains(nameOf(asset), search) &&
          (!business_unit || asset.business_unit === business_unit) &&
          (!tags || tags.split(",").every((tag) => asset.tags.includes(tag))) &&
          !("verified" in asset && verified === String(!asset.verified)),
      );
      return call.json(pageOf(call, ordered(call, matches), withoutMeta, PAGE_SIZE));
    });

    api.patch(`/${kind}/:id`, needs("assets:write"), async (call) => {
      const asset = assetOf(call);
      const changes = await bodyOf(call, CHANGES[kind]);
      if (changes.business_unit !== undefined) requireUnit(call, changes.business_unit);
      return call.json(Object.assign(asset, given(changes)));
    });

    api.delete(`/${kind}/:id`, needs("assets:write"), (call) =>
      deleted<AnyAsset>(call.var.workspace[kind], assetOf(call)),
    );
  }
};
