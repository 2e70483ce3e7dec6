import { refuseUnpaid } from "../../access/guards.ts";
import { seesAssetsOf } from "../../access/viewpoint.ts";
import type { Call } from "../../http/call.ts";
import type { AnyAsset, Flaw, Token, Workspace } from "../../model.ts";
import { named, records } from "../../store.ts";
import { sum } from "../../views/tally.ts";

export const STEP_CREDITS = 0.25;

export interface ChatFinding {
  id: string;
  flaw: Flaw;
  asset: AnyAsset | null;
  filed_at: string | null;
  filed_by: string | null;
}

interface ChatState {
  /** The token that started the chat, which sees it whatever its asset limits. */
  starter?: Token;
  /** Oldest first. */
  messages: { id: string; role: "user" | "assistant"; content: string; created_at: string }[];
  /** The messages that still await their reply. */
  unanswered: Set<object>;
  files: Map<string, Buffer>;
  findings: ChatFinding[];
  approvals: { id: string; status: string; summary: string; created_at: string }[];
  credentials: object[];
}

export type Chat = ReturnType<typeof newChat>;

export function newChat(id: string, title: string, at: string) {
  const meta: ChatState = {
    messages: [],
    unanswered: new Set(),
    files: new Map(),
    findings: [],
    approvals: [],
    credentials: [],
  };
  return {
    id,
    title,
    status: "active",
    workspace_state: "running",
    run_id: `run_${id}`,
    last_message_at: at,
    created_at: at,
    updated_at: at,
    domain_ids: [] as string[],
    repository_ids: [] as string[],
    meta,
  };
}

export function say(chat: Chat, role: "user" | "assistant", content: string, at: string): object {
  const message = { id: `message_${chat.meta.messages.length + 1}`, role, content, created_at: at };
  chat.meta.messages.push(message);
  chat.last_message_at = chat.updated_at = at;
  return message;
}

const ENUMERATION: Flaw = {
  title: "The sign-in form tells which addresses have an account",
  otherTitle: "Account enumeration at sign-in",
  severity: "medium",
  cvss: 5.3,
  cwe: "CWE-204",
  request: ["POST", "/auth/login"],
  description: "An unknown address and a wrong password get different errors.",
  impact: "A list of customers can be built, and then phished.",
  evidence: 'An unknown address got "No such account", and a known one "Wrong password".',
  remediation_steps: "Give one answer, in the same time, in both cases.",
};

function loginReview({ domains: [shop] }: Workspace, at: string): Chat {
  const chat = newChat("chat_1", "Login review", at);
  say(chat, "user", "Look at the shop's sign-in form. Can it be abused?", at);
  say(chat, "assistant", "It gives away which addresses have an account. The details are in notes.md.", at);
  if (shop) chat.domain_ids.push(shop.id);
  const { files, findings, approvals } = chat.meta;
  files.set("notes.md", Buffer.from(`# Login review\n\n${ENUMERATION.evidence}\n`));
  findings.push({ id: "chatvuln_1", flaw: ENUMERATION, asset: shop ?? null, filed_at: null, filed_by: null });
  approvals.push({
    id: "approval_1",
    status: "pending",
    summary: "Start a pentest of the shop",
    created_at: at,
  });
  return chat;
}

export const chatsOf = records((acme) => [loginReview(acme, acme.platform.daysAgo(1))]);

export function visibleChats(call: Call): Chat[] {
  return chatsOf(call).filter((chat) => chat.meta.starter === call.var.token || seesAssetsOf(call, chat));
}

export const chatOf = (call: Call): Chat => named(call, visibleChats(call), "Chat");

export const creditsUsedBy = ({ meta }: Chat): number =>
  meta.messages.filter(({ role }) => role === "user").length * STEP_CREDITS;

/** Chats have an allowance of their own, so that they leave the credits for scans whole. */
export function chatBalance(workspace: Workspace): number {
  return (workspace.plan === "free" ? 2 : 100) - sum(chatsOf(workspace), creditsUsedBy);
}

export function requireChatCredit(workspace: Workspace): void {
  if (chatBalance(workspace) < STEP_CREDITS) refuseUnpaid(workspace.platform, "chat");
}
