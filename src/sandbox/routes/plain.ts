import { needs, sees } from "../access.ts";
import { type App, type Call, found, refuse } from "../http.ts";
import type { Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";
import { PLAIN_RESOURCES, type PlainResource } from "../resources.ts";

type Row = Record<string, unknown> & { id: string };

export function plainRoutes(api: App, platform: Platform): void {
  for (const resource of PLAIN_RESOURCES) serve(api, platform, resource);
}

function serve(api: App, platform: Platform, resource: PlainResource): void {
  const { noun, path, listKey, scopes, plans, idPrefix } = resource;
  const acme = platform.workspaces[0] as Workspace;
  const samples = resource
    .samples(acme, platform)
    .map((fields): Row => ({ id: platform.id(idPrefix), ...fields }));
  const owners = new Map(samples.map((row) => [row, acme]));

  const visible = ({ var: { token, workspace } }: Call): Row[] => {
    if (plans && !plans.includes(workspace.plan)) refuse(403, `${noun}s need the plan ${plans.join(" or ")}`);
    return [...owners].flatMap(([row, owner]) =>
      owner === workspace && sees(token, ...unitsOf(row, owner)) ? row : [],
    );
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
    owners.delete(named(call));
    return call.body(null, 204);
  });
}

/** A record belongs to the business units of the assets that it names. */
function unitsOf(
  { domain_ids, repository_ids }: Row,
  { domains, repositories }: Workspace,
): (string | null)[] {
  const ids = [domain_ids, repository_ids].flat();
  return [...domains, ...repositories]
    .filter(({ id }) => ids.includes(id))
    .map((asset) => asset.business_unit);
}
