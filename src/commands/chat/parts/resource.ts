import { isUnderWay } from "../../../api/scans.ts";
import { sentAs } from "../../../cli/resource/fields.ts";
import type { Call, RequestSpec } from "../../../cli/resource/request.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { recordsFlag } from "../../../cli/steps/choosing.ts";
import { alreadyRunning } from "../../../errors.ts";
import { route } from "../../../http/address.ts";
import { openList } from "../../../http/lists.ts";
import { collect, textOf } from "../../../terminal/view.ts";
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

/** The guard of a message: a chat that is still working on the very same one has been paid for already. */
export async function refuseRepeat({
  api,
  ids: [only],
  values: { message, cancel_current },
  takeTurn,
  command,
}: Call): Promise<void> {
  if (!message || cancel_current) return;
  await takeTurn("sending a message to a chat");
  const running = (await chats.all(api)).filter(
    ({ id, status }) => isUnderWay(status) && id === (only ?? id),
  );
  for (const { id } of running) {
    const messages = await collect(openList(api, route`/chat/${id}/messages`, { likelyKey: "messages" }));
    const asked = messages.findLast(({ role }) => role === "user");
    if (asked?.content === message || (asked?.truncated && String(message).startsWith(textOf(asked.content))))
      throw alreadyRunning(
        `the chat ${id} is still working on this very message`,
        command("chat", "messages", id),
      );
  }
}

export const SENDS_ONCE = {
  scopes: ["chat:write", "chat:read"],
  alsoSends: ["GET /chat", "GET /chat/{chatId}/messages"],
} satisfies Partial<RequestSpec>;
