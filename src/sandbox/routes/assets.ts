import * as v from "valibot";
import { needs, requireUnit, sees } from "../access.ts";
import { type App, bodyOf, type Call, contains, found, outward, paged, refuse } from "../http.ts";
import type { Domain, Repository } from "../model.ts";
import type { Platform } from "../platform.ts";
import { addDomain, addRepository, nameOf } from "../records.ts";

const PAGE_SIZE = 25;

const name = v.pipe(v.string(), v.nonEmpty());
const CHANGEABLE = { business_unit: v.nullish(name), tags: v.optional(v.array(v.string())) };

export function visibleAssets(
  { var: { token, workspace } }: Call,
  kind: "domains" | "repositories",
): (Domain | Repository)[] {
  return workspace[kind].filter((asset) => sees(token, asset.business_unit));
}

export function assetRoutes(api: App, platform: Platform): void {
  for (const kind of ["domains", "repositories"] as const) {
    api.get(`/${kind}`, needs("assets:read"), (call) => {
      const { search, business_unit, tags } = call.req.query();
      const matches = visibleAssets(call, kind).filter(
        (asset) =>
          contains(nameOf(asset), search) &&
          (!business_unit || asset.business_unit === business_unit) &&
          (!tags || tags.split(",").every((tag) => asset.tags.includes(tag))),
      );
      return paged(call, matches, outward, PAGE_SIZE);
    });

    api.patch(`/${kind}/:id`, needs("assets:write"), async (call) => {
      const asset = found(
        visibleAssets(call, kind).find(({ id }) => id === call.req.param("id")),
        "Asset",
      );
      const changes = await bodyOf(call, v.object(CHANGEABLE));
      if (changes.business_unit !== undefined) requireUnit(call, changes.business_unit);
      return call.json(Object.assign(asset, changes));
    });
  }

  const admit = (call: Call, assetName: string, unit: string | null = null): void => {
    const { domains, repositories } = call.var.workspace;
    requireUnit(call, unit);
    if ([...domains, ...repositories].some((asset) => nameOf(asset) === assetName)) {
      refuse(409, `${assetName} exists already`);
    }
  };

  api.post("/domains", needs("assets:write"), async (call) => {
    const body = await bodyOf(call, v.object({ domain: name, asset_type: v.optional(name), ...CHANGEABLE }));
    admit(call, body.domain, body.business_unit);
    return call.json(addDomain(platform, call.var.workspace, body), 201);
  });

  api.post("/repositories", needs("assets:write"), async (call) => {
    const body = await bodyOf(call, v.object({ full_name: name, provider: v.optional(name), ...CHANGEABLE }));
    admit(call, body.full_name, body.business_unit);
    return call.json(addRepository(platform, call.var.workspace, body), 201);
  });
}
