import { getScan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { assets } from "../../domain/assets/flags/catalog.ts";
import { scanOrLatest, scansOrLatest } from "../../domain/scans/flags/catalog.ts";
import { showScan } from "./views.ts";

export default defineCommand({
  summary: "Show one scan",
  scopes: ["scans:read"],
  operations: ["scans.get", ...assets.operations],
  input: { id: scanOrLatest },
  examples: ["pentestctl scans get scan_c104e751", "pentestctl scans get latest"],

  async run(context, input) {
    const { api } = await connect(context);
    const { id } = await chooseRecord(context, api, scansOrLatest, input.id);
    await showScan(context, api, await getScan(api, id));
  },
});
