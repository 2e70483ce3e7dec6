import { getFinding } from "../../api/findings.ts";
import { withFinding } from "../../findings/reference.ts";
import { defineCommand } from "../command.ts";
import * as flag from "../flags.ts";
import { pickFinding } from "../pickers.ts";
import { connect } from "../session.ts";
import { findingDetail } from "./views.ts";

export default defineCommand({
  input: { id: flag.argument(flag.id("id", "The finding, by id or display number")) },
  examples: ["pentestctl vulns get 1", "pentestctl vulns get 1 --jq .remediation_steps"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const finding = await withFinding(api, id ?? (await pickFinding(context, api)), (found) =>
      getFinding(api, found),
    );
    await context.out.record(finding, findingDetail(finding));
  },
});
