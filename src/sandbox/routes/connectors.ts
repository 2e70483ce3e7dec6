import { every } from "hono/combine";
import * as v from "valibot";
import { isAdmin, requireScope } from "../access/access.ts";
import { asAdmin, needs, onPlan } from "../access/guards.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../http/call.ts";
import { bodyOf, filled, oneOf, queryOf } from "../http/requests.ts";
import type { Platform } from "../platform.ts";
import { deleted, named, records } from "../store.ts";

type Connector = ReturnType<typeof newConnector>;

const IMAGE = "registry.sandbox.example/connector:1";

function newConnector(platform: Platform, id: string, name: string, created_at: string) {
  const health = { last_status: "pending", last_status_checked_at: null as string | null };
  return { id, name, ...health, created_at, meta: { key: platform.secret("connkey") } };
}

export const connectorsOf = records<Connector>(({ plan, platform }) => {
  if (plan !== "enterprise") return [];
  const connector = newConnector(platform, "connector_1", "Office VPN", platform.daysAgo(60));
  return [{ ...connector, last_status: "healthy", last_status_checked_at: platform.daysAgo(1) }];
});

const withInstallText = (connector: Connector): object => ({
  ...withoutMeta(connector),
  docker_command: `docker run -d --restart always -e CONNECTOR_KEY=${connector.meta.key} ${IMAGE}`,
  kubernetes_manifest: `apiVersion: v1
kind: Pod
metadata:
  name: connector
spec:
  containers:
    - name: connector
      image: ${IMAGE}
      env:
        - name: CONNECTOR_KEY
          value: ${connector.meta.key}
`,
});

export const connectorRoutes: Routes = (api, platform) => {
  const read = every(needs("connectors:read"), onPlan("enterprise"));
  const write = every(needs("connectors:write"), onPlan("enterprise"));
  const connectorOf = (call: Call): Connector => named(call, connectorsOf(call), "Connector");

  api.get("/connectors", read, (call) => call.json(connectorsOf(call).map(withoutMeta)));

  api.post("/connectors", write, async (call) => {
    const { name } = await bodyOf(call, v.object({ name: filled }));
    const connector = newConnector(platform, platform.id("connector"), name, platform.iso());
    connectorsOf(call).push(connector);
    return call.json(withInstallText(connector), 201);
  });

  api.get("/connectors/:id", read, (call) => {
    const { include_command } = queryOf(call, { include_command: oneOf("true", "false") });
    if (include_command !== "true") return call.json(withoutMeta(connectorOf(call)));
    requireScope(call, "connectors:write");
    if (!isAdmin(call)) refuse(403, "Only an admin may see the install command");
    return call.json(withInstallText(connectorOf(call)));
  });

  api.get("/connectors/:id/status", read, (call) => {
    const connector = connectorOf(call);
    connector.last_status = "healthy";
    connector.last_status_checked_at = platform.iso();
    return call.json({ id: connector.id, status: connector.last_status, checked_at: platform.iso() });
  });

  api.delete("/connectors/:id", write, asAdmin, (call) => deleted(connectorsOf(call), connectorOf(call)));
};
