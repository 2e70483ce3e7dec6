import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { ID_COLUMN } from "../cli/resource/columns.ts";
import { downloading } from "../cli/resource/downloads.ts";
import { sentAs } from "../cli/resource/fields.ts";
import { timeFields } from "../cli/resource/periods.ts";
import { listing } from "../cli/resource/reads.ts";
import type { RequestSpec } from "../cli/resource/request.ts";

const AUDIT = {
  operation: "audit.list",
  requires: ["enterprise"],
} satisfies Partial<RequestSpec>;

const FILTERS = flag.section("Filters", {
  search: sentAs("q", flag.text("text", "Only events with this in their actor's e-mail, action or resource")),
  action: flag.word("action", "Only events of this action, such as scan.created"),
  resourceType: flag.word("type", "Only events about this kind of record, such as scan"),
  actorId: flag.word("id", "Only the events of this actor, by id", { alias: "actor" }),
  ...timeFields("events"),
});

export default {
  list: listing({
    ...AUDIT,
    summary: "List the audit log: who did what, and when",
    fields: FILTERS,
    empty: "No events match.",
    columns: [
      ["When", "created_at", "time"],
      ["Who", ({ actor_email, actor_id }) => actor_email ?? actor_id],
      ["Action", "action"],
      ["Record", "resource_id", "id"],
      ["Type", "resource_type"],
      ["Address", "ip_address"],
      ID_COLUMN,
    ],
    examples: ["pentestctl audit list --from 7d --action scan.created"],
  }),

  export: downloading({
    ...AUDIT,
    summary: "Download the whole audit log",
    about:
      "Exports every event that the filters match, without a limit. The splunk and snowflake formats are NDJSON too.",
    fields: {
      as: sentAs(
        "format",
        flag.withDefault(
          flag.choice("format", "The file format", ["csv", "ndjson", "splunk", "snowflake"]),
          "csv",
        ),
      ),
      ...FILTERS,
    },
    fixed: { all: true },
    kind: (as) => (as === "csv" ? "csv" : "ndjson"),
    examples: ["pentestctl audit export --as ndjson --output audit.ndjson"],
  }),
} satisfies Members;
