import type { ResourceSpec } from "../../cli/resource/spec.ts";

export const KNOWLEDGE_SCOPES: ResourceSpec["scopes"] = { read: "knowledge:read", write: "knowledge:write" };
