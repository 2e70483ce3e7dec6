import * as v from "valibot";
import { needs, onInstall } from "../../access/guards.ts";
import { visibleFindings } from "../../access/viewpoint.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, filled, optionalFlag, optionalText, queryOf, whole } from "../../http/requests.ts";
import type { Scan } from "../../model.ts";
import { AGENTS, type Agent } from "../../samples/trace-script.ts";
import { optionsOf } from "../../simulation/scan-options.ts";
import { finderOf, progressOf, type Step, stepView, tell, traceOf } from "../../simulation/traces.ts";
import { firstOf, withId } from "../../store.ts";
import { requireRunning, scanOf } from "./scans.ts";

const WHOLE_SCAN_USD = 12.5;
const LATEST_ACTIONS = 20;

const TRACE_QUERY = {
  agent_id: filled,
  cursor: optionalText,
  limit: whole(40, 100),
  tool_name: optionalText,
};
const Message = v.object({
  message: optionalText,
  cancel_current: optionalFlag,
  agent_id: v.optional(filled, "agent_root"),
});

const agentNamed = (wanted: string): Agent => withId(AGENTS, wanted, "Agent");

function agentRow({ var: { token } }: Call, scan: Scan, { id, name, task, parent_id }: Agent) {
  const finding_count = visibleFindings(token, scan).filter((finding) => finderOf(finding) === id).length;
  return { id, name, status: scan.status, task, parent_id, finding_count, created_at: scan.created_at };
}

export const scanAgentRoutes: Routes = (api) => {
  const read = needs("scans:read");
  const stepsOf = (call: Call, scan: Scan, { id }: Agent): Step[] =>
    traceOf(call.var.token, scan).filter(({ agent }) => agent === id);
  const workOf = (call: Call, scan: Scan, agent: Agent): object => {
    const { id, ...row } = agentRow(call, scan, agent);
    return { agent_id: id, ...row, action_count: stepsOf(call, scan, agent).length };
  };

  api.get("/scans/:id/agents", read, (call) => {
    const scan = scanOf(call);
    return call.json({ scan_id: scan.id, agents: AGENTS.map((agent) => agentRow(call, scan, agent)) });
  });

  api.get("/scans/:id/trace", read, (call) => {
    const scan = scanOf(call);
    const { agent_id, cursor, limit, tool_name } = queryOf(call, TRACE_QUERY);
    const all = stepsOf(call, scan, agentNamed(agent_id));
    const start = all.findIndex(({ event_id }) => event_id === cursor) + 1;
    if (cursor && start === 0) refuse(422, "cursor: not one of this agent's trace");
    const rest = all.slice(start).filter((step) => !tool_name || step.tool_name === tool_name);
    const steps = rest.slice(0, limit);
    return call.json({
      scan_id: scan.id,
      agent_id,
      steps: steps.map((step) => stepView(step)),
      cursor: steps.at(-1)?.event_id ?? cursor ?? null,
      has_more: rest.length > limit,
      note: null,
    });
  });

  api.get("/scans/:id/trace/:event", read, (call) => {
    const steps = traceOf(call.var.token, scanOf(call));
    const step = firstOf(steps, "Event", ({ event_id }) => event_id === call.req.param("event"));
    return call.json({ ...stepView(step, Infinity), agent_id: step.agent });
  });

  api.get("/scans/:id/work", read, (call) => {
    const scan = scanOf(call);
    const findings = visibleFindings(call.var.token, scan).map((finding) => {
      const { id, title, severity } = finding;
      return { id, title, severity, agent_id: finderOf(finding) };
    });
    const lead = { id: "lead_1", title: "Order ids are sequential", agent_id: "agent_auth" };
    return call.json({
      scan_id: scan.id,
      status: scan.status,
      agents: AGENTS.map((agent) => workOf(call, scan, agent)),
      leads: progressOf(scan) > 0 ? [{ ...lead, status: scan.completed_at ? "closed" : "open" }] : [],
      findings,
    });
  });

  api.get("/scans/:id/work/:agent", read, (call) => {
    const scan = scanOf(call);
    const agent = agentNamed(call.req.param("agent"));
    const latest = stepsOf(call, scan, agent).slice(-LATEST_ACTIONS);
    const actions = latest.map(({ event_id, timestamp, kind, tool_name, content, finding }) => ({
      event_id,
      timestamp,
      kind,
      summary: tool_name ?? content ?? finding?.title,
    }));
    return call.json({ ...workOf(call, scan, agent), actions });
  });

  api.post("/scans/:id/message", needs("scans:message"), async (call) => {
    const scan = scanOf(call);
    const { message, cancel_current, agent_id } = await bodyOf(call, Message);
    if (!message && !cancel_current) refuse(422, "Send a message, or cancel_current");
    const agent = agentNamed(agent_id);
    requireRunning(scan);
    if (cancel_current) tell(call.var.token, scan, agent.id, "The current action was interrupted.");
    if (message) tell(call.var.token, scan, agent.id, message);
    return call.json({ scan_id: scan.id, agent_id, delivered: true });
  });

  api.get("/scans/:id/budget", onInstall("self-hosted"), read, (call) => {
    const scan = scanOf(call);
    const spent_usd = Math.round(progressOf(scan) * WHOLE_SCAN_USD * 100) / 100;
    const { max_budget_usd } = optionsOf(scan);
    return call.json({ scan_id: scan.id, status: scan.status, max_budget_usd, spent_usd });
  });
};
