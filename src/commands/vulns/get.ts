import { getFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { asSelected } from "../../domain/findings/selection.ts";
import { READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { summaryOf } from "../../domain/vulnerabilities/vulnerability.ts";
import { findingArgument, withChosen } from "./argument.ts";
import { findingDetail, lookUpStates, stateFields } from "./detail.ts";

export default defineCommand({
  summary: "Show one finding in full, with the state of its vulnerability",
  about:
    "The state is open, fixed, dismissed or snoozed. It can differ from the finding's own status, since a decision on the " +
    "same flaw in another scan counts too. JSON is the platform's record, with the added field `vulnerability`.",
  ...READS_VULNERABILITIES,
  input: { id: findingArgument },
  examples: ["pentestctl vulns get 1", "pentestctl vulns get 1 --jq .vulnerability.state"],

  async run(context, { id }) {
    const { out, settings } = context;
    const { api } = await connect(context);
    const finding = await withChosen(context, api, id, (found) => getFinding(api, found));
    const vulnerability = (await lookUpStates(context, api, [asSelected(finding)])).get(finding.id);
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
