import { getFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { findingArgument, withChosen } from "../../domain/findings/flags/catalog.ts";
import { findingDetail } from "../../domain/findings/views/finding.ts";

export default defineCommand({
  summary: "Show one finding in full",
  effect: "read",
  scopes: ["vulnerabilities:read"],
  operations: ["GET /vulnerabilities/{vulnerabilityId}"],
  input: { id: findingArgument },
  examples: ["pentestctl vulns get 1", "pentestctl vulns get 1 --jq .remediation_steps"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const finding = await withChosen(context, api, id, (found) => getFinding(api, found));
    await context.out.record(finding, findingDetail(finding));
  },
});
