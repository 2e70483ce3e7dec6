import { FINDING_STATUSES, SEVERITIES, updateFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { fixIfUnknown, usageError } from "../../errors.ts";
import { forEachFinding } from "../../features/findings/selection.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import { findingNames, selectNamed } from "./parts/selection.ts";

export default defineCommand({
  summary: "Change the status or severity of findings",
  about: "Give --status, --note, or --severity with --reason. JSON is always an array, in the order given.",
  effect: "write",
  scopes: ["vulnerabilities:write"],
  operations: ["PATCH /vulnerabilities/{vulnerabilityId}", "GET /vulnerabilities/{vulnerabilityId}"],
  input: {
    ids: findingNames,
    status: flag.choice("status", "The new status", FINDING_STATUSES),
    note: flag.text("text", "A note for the finding's history"),
    severity: flag.choice("severity", "Override the severity", SEVERITIES, { needs: ["reason"] }),
    reason: flag.text("text", "Why the severity is overridden; with only --status, it is the note"),
  },
  examples: [
    "pentestctl vulns update 3 --status fixed --note 'Escaped on output'",
    "pentestctl vulns update 7 8 --severity low --reason 'Only reachable over the VPN'",
  ],

  async run(context, input) {
    const { ids, status, severity } = input;
    const isNote = status && !severity && !input.note;
    const [note, reason] = isNote ? [input.reason, undefined] : [input.note, input.reason];
    if (reason && !severity) throw usageError("--reason needs --severity, or --status without --note");
    if (!status && !note && !severity) {
      throw usageError("nothing to change; give --status, --note or --severity");
    }
    const { api, announce, command } = await connect(context);
    const selection = await selectNamed(context, api, ids);

    announce();
    context.holdInterrupts("Starting nothing new; waiting for the changes that are under way.");
    const changes = { status, note, severity, severity_reason: reason };
    const items = await context.progress.counting("Updating", (report) =>
      forEachFinding(api, selection, report, (id) =>
        updateFinding(api, id, changes).catch(fixIfUnknown(command("vulns", "get", id))),
      ),
    );
    await context.out.list(
      items,
      {
        columns: [
          { header: "ID", value: ({ input }) => input.id, kind: "id" },
          { header: "Severity", value: ({ value }) => value?.severity, kind: "state" },
          {
            header: "Status",
            value: ({ value, error }) => (error ? "failed" : value?.status),
            kind: "state",
          },
          { header: "Title", value: ({ value }) => value?.title, optional: true },
          { header: "Error", value: ({ error }) => error?.message },
        ],
      },
      ({ input, value, error }) => value ?? { id: input.id, error },
    );
    throwIfAnyFailed(items, "updates");
  },
});
