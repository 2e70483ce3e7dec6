import { getFinding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { pickFinding } from "../../cli/steps/picking.ts";
import { findingName, withFinding } from "../../features/findings/reference.ts";
import { findingDetail } from "./parts/views.ts";

export default defineCommand({
  input: { id: flag.argument(flag.id("id", "The finding, by id, display number or link")) },
  examples: ["pentestctl vulns get 1", "pentestctl vulns get 1 --jq .remediation_steps"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const name = id ? findingName(id, api.options.baseUrl) : await pickFinding(context, api);
    const finding = await withFinding(api, name, (found) => getFinding(api, found));
    await context.out.record(finding, findingDetail(finding));
  },
});
