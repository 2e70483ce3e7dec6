import { needs, sees } from "../access.ts";
import { type App, type Call, found, refuse } from "../http.ts";
import type { Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";
import { assetsOf } from "../records.ts";
import { PLAIN_RESOURCES, type PlainResource } from "../resources.ts";

type Row = Record<string, unknown> & { id: string };

export function plainRoutes(api: App, platform: Platform): void {
  for (const resource of PLAIN_RESOURCES) serve(api, platform, resource);
}

function serve(api: App, platform: Platform, resource: PlainResource): void {
  const { noun, path, listKey, scopes, plans, idPrefix } = resource;
  const acme = platform.workspaces[0] as Workspace;
  const rows = new Set(
    resource.samples(acme, platform).map((fields): Row => ({ id: platform.id(idPrefix), ...fields })),
  );

  /** A record belongs to the business units of the assets that it names. */
  const visible = ({ var: { token, workspace } }: Call): Row[] => {
    if (plans && !plans.includes(workspace.plan)) refuse(403, `${noun}s need the plan ${plans.join(" or ")}`);
    const isSeen = (row: Row): boolean =>
      sees(token, ...assetsOf(acme, row).map((asset) => asset.business_unit));
    return workspace === acme ? [...rows].filter(isSeen) : [];
  };
  const named = (call: Call): Row =>
    found(
      visible(call).find(({ id }) => id === call.req.param("id")),
      noun,
    );

  api.get(path, needs(scopes.read), (call) =>
    call.json(listKey ? { [listKey]: visible(call) } : visible(call)),
  );
  api.get(`${path}/:id`, needs(scopes.read), (call) => call.json(named(call)));
  api.delete(`${path}/:id`, needs(scopes.write), (call) => {
    rows.delete(named(call));
    return call.body(null, 204);
  });
}
