import * as v from "valibot";
import { visibleScans } from "../../access/viewpoint.ts";
import type { Call } from "../../http/call.ts";
import { hasAll } from "../../http/filters.ts";
import { valid } from "../../http/requests.ts";
import { firstOf } from "../../store.ts";
import { visibleChats } from "../chat/store.ts";

const STEPS_OF_A_SCAN = 60;

/** A scan or a chat, as an operator sees it. Its log and its requests to the model are made up from this. */
export interface AgentRun {
  run_type: "scan" | "chat";
  run_id: string;
  title: string;
  status: string;
  created_at: string;
  meta: { steps: number; endedAt: string | null };
}

/** Newest first. */
export function agentRuns(call: Call): AgentRun[] {
  const scans = visibleScans(call).map(({ id, title, status, created_at, completed_at }): AgentRun => {
    const meta = { steps: status === "pending" ? 0 : STEPS_OF_A_SCAN, endedAt: completed_at };
    return { run_type: "scan", run_id: id, title, status, created_at, meta };
  });
  const chats = visibleChats(call).map((chat): AgentRun => {
    const { id, title, status, created_at, last_message_at } = chat;
    const meta = { steps: chat.meta.messages.length, endedAt: last_message_at };
    return { run_type: "chat", run_id: id, title, status, created_at, meta };
  });
  return [...scans, ...chats].sort((a, b) => a.created_at.localeCompare(b.created_at)).reverse();
}

/** The run that the path names, on a route for these types. */
export function agentRunOf(call: Call, types: string[]): AgentRun {
  const wanted = valid(v.object({ run_type: v.picklist(types), run_id: v.string() }), call.req.param(), 400);
  return firstOf(agentRuns(call), "Run", (run) => hasAll(run, wanted));
}

/** When each step was taken, oldest first. */
export function stepTimes({ created_at, meta: { steps, endedAt } }: AgentRun): string[] {
  const start = Date.parse(created_at);
  const stepMs = (Date.parse(endedAt ?? created_at) - start) / steps;
  return Array.from({ length: steps }, (_, index) => new Date(start + index * stepMs).toISOString());
}
