import * as v from "valibot";
import { needs, onInstall } from "../../access/guards.ts";
import { type AssetKind, assetsWithIds } from "../../access/viewpoint.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../../http/call.ts";
import {
  bodyOf,
  filled,
  optionalFlag,
  optionalText,
  queryOf,
  textsOrNone,
  whole,
} from "../../http/requests.ts";
import type { Platform } from "../../platform.ts";
import { named, withId } from "../../store.ts";
import { chatInputOf } from "./request-body.ts";
import {
  type Chat,
  chatBalance,
  chatOf,
  chatsOf,
  creditsUsedBy,
  newChat,
  requireChatCredit,
  STEP_CREDITS,
  say,
  visibleChats,
} from "./store.ts";

const REPLY_MS = 1000;
const MOST_CHATS = 50;
const LONGEST_TITLE = 60;
const LONGEST_MESSAGE = 8000;

const Repo = v.pipe(
  v.object({ repoId: v.string(), branch: optionalText }),
  v.transform(({ repoId }) => repoId),
);
const repos = v.optional(v.array(Repo), []);
const Start = v.object({ message: filled, repos, domain_ids: textsOrNone });
const Message = v.object({
  message: v.optional(filled),
  cancel_current: optionalFlag,
  stop_agent: optionalFlag,
  repos,
  agent_id: optionalText,
});

function settle(chat: Chat): void {
  chat.status = chat.meta.unanswered.size > 0 ? "running" : "active";
}

function ask(platform: Platform, chat: Chat, content: string): void {
  const message = say(chat, "user", content, platform.iso());
  chat.meta.unanswered.add(message);
  platform.later(REPLY_MS, () => {
    if (!chat.meta.unanswered.delete(message)) return;
    const reply = `The sandbox has no agent, so nothing was tested. You wrote: ${content}`;
    say(chat, "assistant", reply, platform.iso());
    settle(chat);
  });
}

const knownAssets = (call: Call, kind: AssetKind, ids: string[]): string[] =>
  assetsWithIds(call, kind, ids).map(({ id }) => id);

export const chatRoutes: Routes = (api, platform) => {
  const [read, write] = [needs("chat:read"), needs("chat:write")];

  api.get("/chat", read, (call) =>
    call.json({ chats: visibleChats(call).slice(-MOST_CHATS).reverse().map(withoutMeta) }),
  );

  api.post("/chat", write, async (call) => {
    const { token, workspace } = call.var;
    const { body, files } = await chatInputOf(call, Start);
    const targets = {
      domain_ids: knownAssets(call, "domains", body.domain_ids),
      repository_ids: knownAssets(call, "repositories", body.repos),
    };
    requireChatCredit(workspace);
    const title = [...body.message.replace(/\s+/g, " ")].slice(0, LONGEST_TITLE).join("");
    const chat = { ...newChat(platform.id("chat"), title, platform.iso()), ...targets };
    Object.assign(chat.meta, { starter: token, files });
    chatsOf(workspace).push(chat);
    ask(platform, chat, body.message);
    settle(chat);
    return call.json({ chat: withoutMeta(chat) }, 201);
  });

  api.get("/chat/usage", onInstall("hosted"), read, (call) => {
    const chat_id = call.req.query("chat_id");
    const chat = chat_id && withId(visibleChats(call), chat_id, "Chat");
    return call.json({
      credits_remaining: chatBalance(call.var.workspace),
      typical_step_credits: STEP_CREDITS,
      ...(chat && { chat_id, chat_credits_used: creditsUsedBy(chat) }),
    });
  });

  api.get("/chat/:id", read, (call) => call.json({ chat: withoutMeta(chatOf(call)) }));

  api.post("/chat/:id/message", write, async (call) => {
    const chat = chatOf(call);
    const { body, files } = await chatInputOf(call, Message);
    const interrupts = body.cancel_current || body.stop_agent;
    if (!body.message && !interrupts) refuse(422, "Give a message, cancel_current or stop_agent");
    if (body.message) requireChatCredit(call.var.workspace);
    chat.repository_ids = [
      ...new Set([...chat.repository_ids, ...knownAssets(call, "repositories", body.repos)]),
    ];
    chat.meta.files = new Map([...chat.meta.files, ...files]);
    if (interrupts) chat.meta.unanswered.clear();
    if (body.message) ask(platform, chat, body.message);
    settle(chat);
    return call.json({ accepted: true, status: chat.status }, 202);
  });

  api.get("/chat/:id/messages", read, (call) => {
    const all = chatOf(call).meta.messages;
    const messages = all.slice(-queryOf(call, { limit: whole(50, 200) }).limit).map((message) => ({
      ...message,
      content: message.content.slice(0, LONGEST_MESSAGE),
      truncated: message.content.length > LONGEST_MESSAGE,
    }));
    return call.json({ messages, omitted: all.length - messages.length });
  });

  api.post("/chat/:id/wake", write, (call) => call.json({ workspace_state: chatOf(call).workspace_state }));

  api.get("/chat/:id/approvals/:approval", read, (call) =>
    call.json({ approval: named(call, chatOf(call).meta.approvals, "Approval", "approval") }),
  );

  api.put("/chat/:id/domains", write, async (call) => {
    const chat = chatOf(call);
    const body = await bodyOf(call, v.object({ domain_ids: textsOrNone }));
    chat.domain_ids = knownAssets(call, "domains", body.domain_ids);
    return call.json({ domain_ids: chat.domain_ids, uses_workspace_default: chat.domain_ids.length === 0 });
  });

  api.post("/chat/:id/share", write, (call) =>
    call.json({ url: `${platform.url}/share/chat/${chatOf(call).id}` }, 201),
  );
};
