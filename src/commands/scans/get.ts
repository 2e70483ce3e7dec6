import { getScan } from "../../api/scans.ts";
import { defineCommand } from "../command.ts";
import { pickScan } from "../pickers.ts";
import { connect } from "../session.ts";
import { scanDetail, scanId } from "./shared.ts";

export default defineCommand({
  input: { id: scanId },
  examples: ["pentestctl scans get scan_c104e751"],

  async run(context, { id }) {
    const { api } = await connect(context);
    const scan = await getScan(api, id ?? (await pickScan(context, api)));
    await context.out.record(scan, scanDetail(scan));
  },
});
