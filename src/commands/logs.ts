import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { downloading } from "../cli/resource/downloads.ts";
import { either } from "../cli/resource/either.ts";
import { sentAs } from "../cli/resource/fields.ts";
import { listing, showing } from "../cli/resource/reads.ts";
import type { RequestSpec } from "../cli/resource/request.ts";
import { recordArgument } from "../cli/steps/choosing.ts";
import { scans } from "../domain/scans/flags/catalog.ts";

const RUN_TYPES = ["scan", "pr_review", "chat", "auth_check"];

const ONE_LOG = {
  requires: ["self-hosted"],
  summary: "Show the end of one run's log",
  operation: "logs.get",
  path: {
    type: flag.withDefault(flag.choice("type", "The kind of run", RUN_TYPES), "scan"),
    id: recordArgument(scans, "The run, by id"),
  },
} satisfies Partial<RequestSpec>;

const BYTES = flag.integer(
  "How many bytes to read from the end: up to 8 MiB, or 32 MiB with --as; 512 KiB if left out",
  1,
  32 * 2 ** 20,
);

export default {
  list: listing({
    requires: ["self-hosted"],
    summary: "List the runs that have a log",
    operation: "logs.list",
    fields: {
      type: sentAs("run_type", flag.choice("type", "Only runs of this kind", RUN_TYPES)),
      search: sentAs("q", flag.text("text", "Only runs that match this")),
    },
    empty: "No runs match.",
    examples: ["pentestctl logs list --type scan"],
  }),

  get: either(
    showing({
      ...ONE_LOG,
      fields: { bytes: BYTES },
      title: "Log",
      examples: ["pentestctl logs get scan_c104e751"],
    }),
    downloading({
      ...ONE_LOG,
      fields: {
        bytes: BYTES,
        as: sentAs(
          "format",
          flag.withDefault(flag.choice("format", "Download the log in this format", ["raw"]), "raw"),
        ),
      },
      kind: "text",
      examples: ["pentestctl logs get scan_c104e751 --as raw --output scan.log"],
    }),
  ),

  diagnostics: downloading({
    requires: ["self-hosted"],
    summary: "Download a ZIP file of diagnostics for the vendor's support",
    operation: "logs.diagnostics",
    kind: "zip",
    examples: ["pentestctl logs diagnostics --output diagnostics.zip"],
  }),

  metrics: downloading({
    requires: ["self-hosted"],
    summary: "Print the install's metrics, in Prometheus format",
    operation: "metrics.get",
    kind: "text",
    isShared: true,
    examples: ["pentestctl logs metrics"],
  }),
} satisfies Members;
