import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { either } from "../cli/resource/either.ts";
import { sentAs } from "../cli/resource/fields.ts";
import { PERIOD_FIELDS } from "../cli/resource/periods.ts";
import { listing, type ShowSpec, showing } from "../cli/resource/reads.ts";
import { recordFlag } from "../cli/steps/choosing.ts";
import { scans } from "../domain/scans/flags/catalog.ts";

const COSTS = {
  summary: "Show what the language model has cost, in total or for one run",
  requires: ["own model keys", "unrestricted"],
  title: "Costs of the language model",
} satisfies Partial<ShowSpec>;

export default {
  costs: either(
    showing({
      ...COSTS,
      operation: "llmCosts.get",
      fields: PERIOD_FIELDS,
      examples: ["pentestctl llm costs --range 7d"],
    }),
    showing({
      ...COSTS,
      operation: "llmCosts.ofRun",
      path: {
        type: flag.withDefault(
          flag.choice("type", "The type of the run that --run names", ["scan", "pr_review", "chat"]),
          "scan",
        ),
        run: flag.required(recordFlag(scans, "Only this run, by id")),
      },
      examples: ["pentestctl llm costs --run scan_c104e751"],
    }),
  ),

  settings: showing({
    summary: "Show which language models are used for what",
    operation: "llmSettings.get",
    requires: ["own model keys"],
    title: "Language models",
    examples: ["pentestctl llm settings"],
  }),

  requests: listing({
    summary: "List the requests to the language model",
    operation: "llmRequests.list",
    requires: ["own model keys"],
    fields: {
      search: sentAs("q", flag.text("text", "Only requests that match this")),
      outcome: flag.choice("outcome", "Only requests that ended in this way", ["success", "error"]),
      type: sentAs("run_type", flag.word("type", "Only requests of this kind of run, such as scan")),
      run: sentAs("run_id", flag.word("id", "Only requests of this run")),
      provider: flag.word("name", "Only requests to this provider"),
      model: flag.word("name", "Only requests to this model"),
    },
    empty: "No requests match.",
    examples: ["pentestctl llm requests --outcome error"],
  }),
} satisfies Members;
