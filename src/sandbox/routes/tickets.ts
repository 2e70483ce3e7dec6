import * as v from "valibot";
import { needs } from "../access.ts";
import { type App, valid } from "../http.ts";
import type { Platform } from "../platform.ts";
import { previewOf } from "../ticketing.ts";
import { findingOf } from "./findings.ts";

const Target = v.object({ provider: v.picklist(["jira", "linear"]), collection_id: v.optional(v.string()) });

export function ticketRoutes(api: App, platform: Platform): void {
  api.get("/vulnerabilities/:id/preview", needs("integrations:read"), (call) => {
    const { provider, collection_id } = valid(Target, call.req.query(), 400);
    return Response.json(previewOf(platform, call.var.workspace, provider, findingOf(call), collection_id));
  });

  api.get("/integrations", needs("integrations:read"), (call) => {
    const accounts = call.var.workspace.providers.map((provider) => ({
      id: `merge_${provider}`,
      provider,
      status: "linked",
      default_collection_name: "Security",
    }));
    return call.json({ integrations: [], merge_accounts: accounts });
  });
}
