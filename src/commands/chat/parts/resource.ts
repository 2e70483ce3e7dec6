import { sentAs } from "../../../cli/resource/fields.ts";
import type { RequestSpec } from "../../../cli/resource/request.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { recordsFlag } from "../../../cli/steps/choosing.ts";
import { domains } from "../../domains/parts/resource.ts";
export const chats = resource({
  noun: "chat",
  group: "chat",
  path: "/chat",
  listKey: "chats",
  scopes: { read: "chat:read", write: "chat:write" },
  name: "title",
  example: "chat_1",
  columns: [
    ["Status", "status", "state"],
    ["Title", "title"],
    ["Last message", "last_message_at", "time"],
    ["Created", "created_at", "time"],
  ],
});

export const OF_CHAT = { scopes: ["chat:read"], path: chats.itemPath } satisfies Partial<RequestSpec>;

export const CHAT_DOMAINS = sentAs(
  "domain_ids",
  recordsFlag(domains.catalog, "A domain that the agent may test, by id or name"),
);
