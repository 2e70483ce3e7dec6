import { every } from "hono/combine";
import { needs, onInstall, unrestricted } from "../../access/guards.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { contains, hasAll, isWithin } from "../../http/filters.ts";
import { byOffset } from "../../http/paging.ts";
import { periodOf } from "../../http/periods.ts";
import { oneOf, optionalText, queryOf } from "../../http/requests.ts";
import { sum } from "../../views/tally.ts";
import { type AgentRun, agentRunOf, agentRuns, stepTimes } from "./runs.ts";

const MODELS = {
  scan: { id: "model_1", provider: "local", model: "example-large", hasApiKey: true },
  chat: { id: "model_2", provider: "local", model: "example-small", hasApiKey: true },
};

const QUERY = {
  id: optionalText,
  q: optionalText,
  outcome: oneOf("success", "error"),
  run_type: oneOf("scan", "pr_review", "chat", "auth_check", "asset_discovery", "app", "connection_test"),
  run_id: optionalText,
  provider: optionalText,
  model: optionalText,
  before: optionalText,
};

function requestsOf(run: AgentRun) {
  const { run_type, run_id } = run;
  const { provider, model } = MODELS[run_type];
  return stepTimes(run).map((created_at, index) => {
    const error = index % 20 === 19 ? "The model's rate limit was reached" : null;
    const tokens = { input_tokens: error ? 0 : 4000 + 250 * index, output_tokens: error ? 0 : 400 };
    const outcome = error ? "error" : "success";
    return {
      id: `llm_${run_id}_${index + 1}`,
      run_type,
      run_id,
      provider,
      model,
      outcome,
      error,
      ...tokens,
      created_at,
    };
  });
}

type LlmRequest = ReturnType<typeof requestsOf>[number];

function usageOf(requests: LlmRequest[]): object {
  const input_tokens = sum(requests, (request) => request.input_tokens);
  const output_tokens = sum(requests, (request) => request.output_tokens);
  const cost_usd = (3 * input_tokens + 15 * output_tokens) / 1e6;
  return { requests: requests.length, input_tokens, output_tokens, cost_usd };
}

export const llmRoutes: Routes = (api) => {
  const ownModel = onInstall("self-hosted");
  const read = every(ownModel, needs("llm:read"));
  /** The requests to the model of all runs, newest first. */
  const requests = (call: Call): LlmRequest[] => agentRuns(call).flatMap((run) => requestsOf(run).reverse());

  api.get("/llm-requests", ownModel, needs("logs:read"), (call) => {
    const { q, before, ...exact } = queryOf(call, QUERY);
    const all = requests(call);
    const start = all.findIndex(({ id }) => id === before) + 1;
    if (before && start === 0) refuse(400, "before: must be the next_before of an earlier page");
    const matches = all
      .slice(start)
      .filter((one) => hasAll(one, exact) && contains([one.run_id, one.model, one.error].join("\n"), q));
    const { rows } = byOffset(call, matches, 50, 100);
    const last = rows.at(-1);
    return call.json({ requests: rows, next_before: last && last !== matches.at(-1) ? last.id : null });
  });

  api.get("/llm-costs", read, unrestricted, (call) => {
    const period = periodOf(call);
    const made = requests(call).filter(({ created_at }) => isWithin(created_at, period.from, period.to));
    const by_model = Object.values(MODELS).map(({ model }) => ({
      model,
      ...usageOf(made.filter((request) => request.model === model)),
    }));
    return call.json({ ...period, totals: usageOf(made), by_model });
  });

  api.get("/llm-costs/runs/:run_type/:run_id", read, unrestricted, (call) => {
    const run = agentRunOf(call, ["scan", "pr_review", "chat"]);
    const usage = run.meta.steps > 0 ? usageOf(requestsOf(run)) : null;
    return call.json({ run_type: run.run_type, run_id: run.run_id, usage });
  });

  api.get("/llm-settings", read, (call) =>
    call.json({
      modelConfigs: Object.values(MODELS),
      assignments: { scan: MODELS.scan.id, pr_review: MODELS.scan.id, chat: MODELS.chat.id },
    }),
  );
};
