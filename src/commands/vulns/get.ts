import { getFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { findingArgument, withChosen } from "../../domain/findings/flags/catalog.ts";
import { findingDetail } from "../../domain/findings/views/finding.ts";
import { READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { stateFields } from "../../domain/vulnerabilities/views.ts";
import { summaryOf } from "../../domain/vulnerabilities/vulnerability.ts";
import { lookUpState } from "./state/look-up.ts";

export default defineCommand({
  summary: "Show one finding in full, with the state of its vulnerability",
  about:
    "The state is open, fixed, dismissed or snoozed, and may be owed to a decision on another scan's finding of the " +
    "same flaw. JSON is the platform's record, with the field `vulnerability`.",
  effect: "read",
  ...READS_VULNERABILITIES,
  input: { id: findingArgument },
  examples: ["pentestctl vulns get 1", "pentestctl vulns get 1 --jq .vulnerability.state"],

  async run(context, { id }) {
    const { out, settings } = context;
    const { api } = await connect(context);
    const finding = await withChosen(context, api, id, (found) => getFinding(api, found));
    const vulnerability = await lookUpState(context, api, { id: finding.id, record: finding });
    const { fields, lateFields = [], ...detail } = findingDetail(finding);
    const state = vulnerability ? stateFields(vulnerability, finding) : [];
    // A person reads the state beside the status. For a script, new columns go last.
    const afterStatus = fields.findIndex(([label]) => label === "Status") + 1;
    const view =
      settings.format === "csv" || settings.format === "tsv"
        ? { fields, lateFields: [...lateFields, ...state] }
        : { fields: fields.toSpliced(afterStatus, 0, ...state), lateFields };
    await out.record(
      { ...finding, vulnerability: vulnerability ? summaryOf(vulnerability) : null },
      { ...detail, ...view },
    );
  },
});
