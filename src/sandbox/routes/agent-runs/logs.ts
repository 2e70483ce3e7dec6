import { every } from "hono/combine";
import { needs, onInstall } from "../../access/guards.ts";
import { attachWhole, attachZip } from "../../http/attachments.ts";
import { type Call, type Routes, withoutMeta } from "../../http/call.ts";
import { contains, hasAll } from "../../http/filters.ts";
import { byOffset } from "../../http/paging.ts";
import { oneOf, optionalText, queryOf, whole } from "../../http/requests.ts";
import { MIB } from "../../simulation/uploads.ts";
import { tally } from "../../views/tally.ts";
import { type AgentRun, agentRunOf, agentRuns, stepTimes } from "./runs.ts";

const RUN_TYPES = ["scan", "pr_review", "chat", "auth_check"];
const TOOLS = ["browser", "http_request", "terminal", "notes"];

function logOf(run: AgentRun): string {
  const steps = stepTimes(run).map(
    (at, index) => `${at} INFO step ${index + 1}: ${TOOLS[index % TOOLS.length]}\n`,
  );
  return [`${run.created_at} INFO ${run.run_type} ${run.run_id} queued, api_key=********\n`, ...steps].join(
    "",
  );
}

export const runLogRoutes: Routes = (api) => {
  const read = every(onInstall("self-hosted"), needs("logs:read"));

  const metricsOf = (call: Call): string => {
    const counts = tally(agentRuns(call), ({ run_type, status }) => `type="${run_type}",status="${status}"`);
    const samples = Object.entries(counts).map(([labels, count]) => `platform_runs{${labels}} ${count}\n`);
    return [
      "# HELP platform_runs Runs by type and status.\n",
      "# TYPE platform_runs gauge\n",
      ...samples,
    ].join("");
  };

  api.get("/run-logs", read, (call) => {
    const { q, ...exact } = queryOf(call, { run_type: oneOf(...RUN_TYPES), q: optionalText });
    const matches = agentRuns(call).filter(
      (run) => hasAll(run, exact) && contains(`${run.title}\n${run.run_id}`, q),
    );
    const { rows, ...meta } = byOffset(call, matches, 50, 200);
    return call.json({
      runs: rows.map((run) => ({ ...withoutMeta(run), size_bytes: logOf(run).length })),
      meta,
    });
  });

  api.get("/run-logs/diagnostics", read, (call) =>
    attachZip("diagnostics.zip", [
      ["metrics.txt", metricsOf(call)],
      ...agentRuns(call).map((run): [string, string] => [`logs/${run.run_id}.log`, logOf(run)]),
    ]),
  );

  api.get("/run-logs/:run_type/:run_id", read, (call) => {
    const run = agentRunOf(call, RUN_TYPES);
    const { format, download } = queryOf(call, { format: oneOf("json", "raw"), download: oneOf("1") });
    const isRaw = format === "raw" || download === "1";
    const { bytes } = queryOf(call, { bytes: whole(MIB / 2, (isRaw ? 32 : 8) * MIB) });
    const log = logOf(run);
    const content = log.slice(-bytes);
    if (download) return attachWhole(`${run.run_id}.log`, "text/plain", content);
    if (isRaw) return call.text(content);
    return call.json({ ...withoutMeta(run), size_bytes: log.length, truncated: log.length > bytes, content });
  });

  api.get("/metrics", read, (call) =>
    call.body(metricsOf(call), 200, { "Content-Type": "text/plain; version=0.0.4" }),
  );
};
