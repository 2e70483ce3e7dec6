import { getScan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { pickScan } from "../../cli/steps/picking.ts";
import { scanDetail, scanId } from "./parts/views.ts";

export default defineCommand({
  input: { id: scanId },
  examples: ["pentestctl scans get scan_c104e751"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const scan = await getScan(api, id ?? (await pickScan(context, api)));
    await context.out.record(scan, scanDetail(scan));
  },
});
