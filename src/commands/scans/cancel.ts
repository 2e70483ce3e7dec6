import { cancelScan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { scanId, scans } from "../../domain/scans/flags/catalog.ts";
import { fixIfUnknown } from "../../errors.ts";

export default defineCommand({
  summary: "Stop a scan",
  effect: "destroy",
  scopes: ["scans:write"],
  operations: ["scans.cancel", "scans.get"],
  input: { id: scanId, yes: flag.yes },
  examples: ["pentestctl scans cancel scan_9bab5464 --yes"],

  async run(context, input) {
    const { ask, say, out } = context;
    ask.requireConsent(input.yes, "cancelling a scan");
    const { api, announce, command } = await connect(context);
    const { id } = await chooseRecord(context, api, scans, input.id);
    announce();
    await ask.consent(input.yes, `Cancel the scan ${id}?`);
    const scan = await cancelScan(api, id).catch(fixIfUnknown(command("scans", "get", id)));
    const isUnderWay = scan.status === "pending" || scan.status === "running";
    say.done(
      isUnderWay ? `Asked to cancel the scan ${id}; it is still ${scan.status}` : `Cancelled the scan ${id}`,
    );
    if (out.isJson) await out.record(scan);
  },
});
