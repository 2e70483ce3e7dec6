import * as v from "valibot";
import { requireUnit } from "../../access/access.ts";
import { needs } from "../../access/guards.ts";
import { type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { contains, hasAll } from "../../http/filters.ts";
import { byOffset } from "../../http/paging.ts";
import { filled, oneOf, optionalBodyOf, optionalText, queryOf } from "../../http/requests.ts";
import { addDomain } from "../../simulation/records.ts";
import { named, records } from "../../store.ts";
import { AssetType } from "../assets/domains.ts";

type Discovered = ReturnType<typeof newDiscovered>;

const QUERY = {
  search: optionalText,
  status: oneOf("new", "imported", "ignored", "all"),
  source: oneOf(
    "certificate_transparency",
    "tls_certificate",
    "passive_dns",
    "reverse_dns",
    "subfinder",
    "asn",
    "http_probe",
    "integration",
    "manual",
  ),
  kind: oneOf("apex", "subdomain", "wildcard", "ip", "netblock", "service"),
  apex: optionalText,
  run_id: optionalText,
  sort_by: oneOf("last_seen_at", "first_seen_at"),
  sort_order: oneOf("asc", "desc"),
};

const Import = v.object({
  asset_type: v.optional(AssetType, "web_app"),
  business_unit: v.nullish(filled, null),
});

/** `run_id` is the last run that saw it. */
export function newDiscovered(id: string, name: string, run_id: string, at: string) {
  const apex = name.split(".").slice(-2).join(".");
  const origin = { kind: "subdomain", source: "certificate_transparency", apex };
  return { id, name, ...origin, status: "new", run_id, first_seen_at: at, last_seen_at: at };
}

const SAMPLES: [name: string, fields: Partial<Discovered>][] = [
  ["api.shop.acme.example", {}],
  ["staging.acme.example", { source: "passive_dns" }],
  ["203.0.113.24", { kind: "ip", source: "reverse_dns", apex: "acme.example" }],
  ["old.acme.example", { status: "ignored" }],
  ["admin.acme.example", { status: "imported" }],
];

export const discoveredOf = records(({ platform }) =>
  SAMPLES.map(([name, fields], index) => ({
    ...newDiscovered(`found_${index + 1}`, name, "run_1", platform.daysAgo(3)),
    ...fields,
  })),
);

export const discoveredAssetRoutes: Routes = (api) => {
  api.get("/asset-discovery/assets", needs("discovery:read"), (call) => {
    const { search, status = "new", sort_by = "last_seen_at", sort_order, ...exact } = queryOf(call, QUERY);
    const direction = sort_order === "asc" ? 1 : -1;
    const matches = discoveredOf(call)
      .filter(
        (asset) =>
          (status === "all" || asset.status === status) &&
          hasAll(asset, exact) &&
          contains(asset.name, search),
      )
      .sort((a, b) => direction * a[sort_by].localeCompare(b[sort_by]));
    const { rows, ...place } = byOffset(call, matches, 100, 200);
    return call.json({ assets: rows, ...place });
  });

  api.post("/asset-discovery/assets/:id/import", needs("discovery:write"), async (call) => {
    const { workspace } = call.var;
    const asset = named(call, discoveredOf(call), "Asset");
    const fields = await optionalBodyOf(call, Import);
    requireUnit(call, fields.business_unit);
    if (asset.kind === "ip") refuse(422, "Only a host name can become a domain");
    if (asset.status === "imported" || workspace.domains.some(({ domain }) => domain === asset.name)) {
      refuse(409, `${asset.name} was added already`);
    }
    const verified = workspace.domains.some(
      (parent) => parent.verified && asset.name.endsWith(`.${parent.domain}`),
    );
    asset.status = "imported";
    const domain = addDomain(workspace, { domain: asset.name, verified, ...fields });
    return call.json({ domain: withoutMeta(domain), asset }, 201);
  });
};
