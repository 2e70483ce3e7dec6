import { createHash } from "node:crypto";
import { unrestricted } from "../../access/guards.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { contains, hasAll } from "../../http/filters.ts";
import { byCursor } from "../../http/paging.ts";
import { filled, optionalText, queryOf } from "../../http/requests.ts";
import { deleted, named, records, remove } from "../../store.ts";
import { imagesOf, needsContainers } from "./images.ts";

const PAGE_SIZE = 50;

const registriesOf = records(({ platform }) => [
  {
    id: "registry_1",
    name: "Acme images",
    provider: "generic",
    host: "registry.acme.example",
    last_verified_at: platform.daysAgo(1),
    created_at: platform.daysAgo(30),
    meta: { webhookSecret: platform.secret("regsec") },
  },
]);

const REPOSITORIES = ["shop", ...Array.from({ length: 59 }, (_, index) => `service-${index + 1}`)].map(
  (name) => ({
    name: `acme/${name}`,
    namespace: "acme",
  }),
);

const versionsOf = (name: string) =>
  Array.from({ length: 60 }, (_, index) => ({
    version: `1.${59 - index}.0`,
    digest: `sha256:${createHash("sha256").update(`${name} ${index}`).digest("hex")}`,
    platform: "linux/amd64",
  }));

export const registryRoutes: Routes = (api, platform) => {
  const [read, write] = [needsContainers("read"), needsContainers("write")];
  const registryOf = (call: Call) => named(call, registriesOf(call), "Registry");

  api.get("/containers/registries", read, (call) =>
    call.json({ registries: registriesOf(call).map(withoutMeta) }),
  );

  api.get("/containers/registries/ecr-setup", read, (call) =>
    call.json({
      principal_arn: "arn:aws:iam::000000000000:role/sandbox-scanner",
      external_id: `sandbox-${call.var.workspace.id}`,
      actions: ["ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"],
    }),
  );

  api.get("/containers/registries/:id", read, (call) =>
    call.json({ registry: withoutMeta(registryOf(call)) }),
  );

  api.delete("/containers/registries/:id", write, (call) => {
    const registry = registryOf(call);
    const images = imagesOf(call);
    for (const image of images.filter(({ registry_id }) => registry_id === registry.id))
      remove(images, image);
    return deleted(registriesOf(call), registry);
  });

  api.post("/containers/registries/:id/verify", write, (call) => {
    registryOf(call).last_verified_at = platform.iso();
    return call.json({ ok: true, verified_at: platform.iso() });
  });

  api.get("/containers/registries/:id/repositories", read, unrestricted, (call) => {
    const { host } = registryOf(call);
    const { query, ...exact } = queryOf(call, { namespace: optionalText, query: optionalText });
    const matches = REPOSITORIES.filter((row) => hasAll(row, exact) && contains(row.name, query));
    const { rows, next } = byCursor(call, matches, PAGE_SIZE);
    return call.json({ host, repositories: rows, next_cursor: next });
  });

  api.get("/containers/registries/:id/versions", read, unrestricted, (call) => {
    const { host } = registryOf(call);
    const { name, version, ...exact } = queryOf(call, {
      name: filled,
      platform: optionalText,
      version: optionalText,
    });
    if (!REPOSITORIES.some((row) => row.name === name)) refuse(404, `${host} has no repository ${name}`);
    const matches = versionsOf(name).filter((row) => hasAll(row, exact) && contains(row.version, version));
    const { rows, next } = byCursor(call, matches, PAGE_SIZE);
    return call.json({ versions: rows, next_cursor: next });
  });

  api.get("/containers/registries/:id/webhook", write, unrestricted, (call) => {
    const { id, meta } = registryOf(call);
    const url = `${platform.url}/hooks/registries/${id}`;
    return call.json({ url, secret: meta.webhookSecret, scan_on_push: false, tag_pattern: "*" });
  });
};
