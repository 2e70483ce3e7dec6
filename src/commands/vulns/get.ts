import { getFinding } from "../../api/findings.ts";
import { findingName, withFinding } from "../../features/findings/reference.ts";
import { defineCommand } from "../command.ts";
import * as flag from "../flags.ts";
import { pickFinding } from "../pickers.ts";
import { connect } from "../session.ts";
import { findingDetail } from "./views.ts";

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
