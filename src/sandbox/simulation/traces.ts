import { allFindingsOf, visibleFindings } from "../access/viewpoint.ts";
import type { Finding, Scan, Token } from "../model.ts";
import { type Action, type Agent, SCRIPT } from "../samples/trace-script.ts";

const LONGEST_RESULT = 400;
const ACCESS_CWES = ["CWE-288", "CWE-307", "CWE-639", "CWE-798"];

export type Step = Action & { event_id: string; timestamp: string };

const traces = new WeakMap<Scan, { steps: Step[]; scripted: number }>();

export const progressOf = ({ meta, status }: Scan): number => meta.progress ?? (status === "pending" ? 0 : 1);

export const finderOf = ({ meta }: Finding): Agent["id"] =>
  ACCESS_CWES.includes(meta.detail.cwe) ? "agent_auth" : "agent_recon";

function reportOf(finding: Finding): Action {
  const { id, title, severity } = finding;
  return { agent: finderOf(finding), kind: "finding", finding: { id, title, severity } };
}

function append(steps: Step[], action: Action, time: number): void {
  steps.push({ ...action, event_id: `evt_${steps.length + 1}`, timestamp: new Date(time).toISOString() });
}

/** A trace is written only when it is wanted: what has happened since the last look is spread over that time. */
function updatedTrace(token: Token, scan: Scan): Step[] {
  const { steps, scripted } = traces.get(scan) ?? { steps: [], scripted: 0 };
  const due = Math.ceil(progressOf(scan) * SCRIPT.length);
  traces.set(scan, { steps, scripted: due });
  const reported = new Set(steps.map(({ finding }) => finding?.id));
  const unreported = allFindingsOf(token, scan).filter(({ id }) => !reported.has(id));
  const actions = [...SCRIPT.slice(scripted, due), ...unreported.map(reportOf)];
  const from = Date.parse(steps.at(-1)?.timestamp ?? scan.created_at);
  const span = Date.parse(scan.completed_at ?? token.meta.workspace.platform.iso()) - from;
  for (const [index, action] of actions.entries()) {
    append(steps, action, from + (span * (index + 1)) / actions.length);
  }
  return steps;
}

/** The steps of all agents so far, without the findings that the token may not see. */
export function traceOf(token: Token, scan: Scan): Step[] {
  const seen = new Set(visibleFindings(token, scan).map(({ id }) => id));
  return updatedTrace(token, scan).filter(({ finding }) => !finding || seen.has(finding.id));
}

export function tell(token: Token, scan: Scan, agent: Agent["id"], content: string): void {
  append(updatedTrace(token, scan), { agent, kind: "message", content }, token.meta.workspace.platform.now());
}

export function stepView(step: Step, longest = LONGEST_RESULT): object {
  const { event_id, timestamp, kind, tool_name, args, result, content, finding } = step;
  return {
    event_id,
    timestamp,
    kind,
    tool_name: tool_name ?? null,
    status: kind === "tool_result" ? "completed" : null,
    args: args ?? null,
    result: result?.slice(0, longest) ?? null,
    content: content ?? null,
    finding: finding ?? null,
    truncated: (result?.length ?? 0) > longest,
  };
}
