import { route } from "../../api/operations.ts";
import type { PlainRecord } from "../../api/records.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import type { Call } from "../../cli/resource/request.ts";
import { resource } from "../../cli/resource/verbs.ts";
import type { WriteSpec } from "../../cli/resource/writes.ts";
import { recordsFlag } from "../../cli/steps/choosing.ts";
import { domains } from "../../domain/assets/resources/domains.ts";
import { alreadyRunning } from "../../errors.ts";
import { openList } from "../../http/lists.ts";
import { reflects } from "../../http/read-back.ts";
import { collect, textOf } from "../../terminal/view.ts";
export const chats = resource({
  noun: "chat",
  group: "chat",
  routes: "chats",
  name: "title",
  example: "chat_1",
  columns: [
    ["Status", "status", "state"],
    ["Title", "title"],
    ["Last message", "last_message_at", "time"],
    ["Created", "created_at", "time"],
  ],
});

export const CHAT_DOMAINS = sentAs(
  "domain_ids",
  recordsFlag(domains.catalog, "A domain that the agent may test, by id or name"),
);

/** The platform lists only this many, and those that run are among them. */
const LATEST_CHATS = 50;

/** A chat that is still working on the very same message has been paid for already. */
async function refuseRepeat({ api, ids: [only], values, lock, command }: Call): Promise<void> {
  const { message, cancel_current, stop_agent, domain_ids } = values;
  if (!message || cancel_current || stop_agent) return;
  await lock("sending a message to a chat");
  const mayHaveIt = (chat: PlainRecord): boolean =>
    only ? chat.id === only : reflects({ domain_ids, ...chat }, { domain_ids });
  const latest = await collect(chats.read(api, [], LATEST_CHATS));
  for (const { id } of latest.filter((chat) => chat.status === "running" && mayHaveIt(chat))) {
    const messages = await collect(openList(api, route("chats.messages", id)));
    const { content, truncated } = messages.findLast(({ role }) => role === "user") ?? {};
    if (content === message || (truncated && String(message).startsWith(textOf(content))))
      throw alreadyRunning(
        `the chat ${id} is still working on this very message`,
        command("chat", "messages", id),
      );
  }
}

export const SENDS_ONCE = {
  alsoNeeds: ["chats.list", "chats.messages"],
  guard: refuseRepeat,
} satisfies Partial<WriteSpec>;
