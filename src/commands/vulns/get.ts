import { getFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { findingName, withFinding } from "../../features/findings/reference.ts";
import { findings, NAMES_FINDINGS } from "./parts/catalog.ts";
import { findingDetail } from "./parts/views.ts";

export default defineCommand({
  summary: "Show one finding in full",
  effect: "read",
  scopes: ["vulnerabilities:read"],
  operations: ["GET /vulnerabilities/{vulnerabilityId}"],
  input: {
    id: flag.asked(
      flag.argument(flag.id("finding", "The finding, by id, display number or link", NAMES_FINDINGS)),
    ),
  },
  examples: ["pentestctl vulns get 1", "pentestctl vulns get 1 --jq .remediation_steps"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const name = id ? findingName(id, api.options.baseUrl) : (await chooseRecord(context, api, findings)).id;
    const finding = await withFinding(api, name, (found) => getFinding(api, found));
    await context.out.record(finding, findingDetail(finding));
  },
});
