import { every } from "hono/combine";
import * as v from "valibot";
import { isAdmin, needs, requireScope } from "../access/access.ts";
import { asAdmin, onPlan } from "../access/limits.ts";
import { type Call, outward, type Routes, refuse } from "../http/call.ts";
import { bodyOf, filled, oneOf, queryOf } from "../http/requests.ts";
import { DAY_MS } from "../platform.ts";
import { named, records, remove } from "../store.ts";

interface Connector {
  id: string;
  name: string;
  last_status: "pending" | "healthy";
  last_status_checked_at: string | null;
  created_at: string;
  meta: { key: string };
}

const IMAGE = "registry.sandbox.example/connector:1";

export const connectorsOf = records<Connector>(({ plan, platform }) =>
  plan === "enterprise"
    ? [
        {
          id: "connector_1",
          name: "Office VPN",
          last_status: "healthy",
          last_status_checked_at: platform.iso(-DAY_MS),
          created_at: platform.iso(-60 * DAY_MS),
          meta: { key: platform.secret("connkey") },
        },
      ]
    : [],
);

const withInstallText = (connector: Connector): object => ({
  ...outward(connector),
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

  api.get("/connectors", read, (call) => call.json(connectorsOf(call).map(outward)));

  api.post("/connectors", write, async (call) => {
    const { name } = await bodyOf(call, v.object({ name: filled }));
    const connector: Connector = {
      id: platform.id("connector"),
      name,
      last_status: "pending",
      last_status_checked_at: null,
      created_at: platform.iso(),
      meta: { key: platform.secret("connkey") },
    };
    connectorsOf(call).push(connector);
    return call.json(withInstallText(connector), 201);
  });

  api.get("/connectors/:id", read, (call) => {
    const { include_command } = queryOf(call, { include_command: oneOf("true", "false") });
    if (include_command !== "true") return call.json(outward(connectorOf(call)));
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

  api.delete("/connectors/:id", write, asAdmin, (call) => {
    remove(connectorsOf(call), connectorOf(call));
    return call.body(null, 204);
  });
};
