import { cancelScan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { pickScan } from "../../cli/steps/picking.ts";
import { scanId } from "./parts/views.ts";

export default defineCommand({
  input: { id: scanId, yes: flag.yes },
  examples: ["pentestctl scans cancel scan_c104e751"],

  async run(context, input) {
    const { ask, say, out } = context;
    ask.requireConsent(input.yes, "cancelling a scan");
    const { api, announce, command } = await connect(context);
    const id = input.id ?? (await pickScan(context, api));
    announce();
    await ask.consent(input.yes, `Cancel the scan ${id}?`);
    const scan = await cancelScan(api, id, command("scans", "get", id));
    const isUnderWay = scan.status === "pending" || scan.status === "running";
    say.done(
      isUnderWay ? `Asked to cancel the scan ${id}; it is still ${scan.status}` : `Cancelled the scan ${id}`,
    );
    if (out.isJson) await out.record(scan);
  },
});
