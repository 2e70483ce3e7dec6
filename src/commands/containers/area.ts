import type { RequestSpec } from "../../cli/resource/request.ts";
import type { ResourceSpec } from "../../cli/resource/spec.ts";

export const CONTAINERS = {
  listKey: null,
  scopes: { read: "containers:read", write: "containers:write" },
  requires: ["enterprise"],
  name: "name",
} satisfies Partial<ResourceSpec>;

export const READS_CONTAINERS = {
  scopes: ["containers:read"],
  requires: ["enterprise"],
} satisfies Partial<RequestSpec>;
