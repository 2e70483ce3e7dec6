import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { pickScan } from "../../cli/steps/picking.ts";
import { scanId } from "./parts/views.ts";
import { GATE_FLAGS, gateOf, waitAndJudge } from "./parts/waiting.ts";

export default defineCommand({
  about:
    "Exits 0 only for a completed scan, 1 for one that failed or was cancelled, 3 if the gate fails, and 7 " +
    "if the wait runs out or the scan counts findings that cannot be read. Findings that are fixed, ignored, " +
    "not_affected or still snoozed do not count. " +
    "Ctrl-C leaves the scan running.",
  input: { id: scanId, ...GATE_FLAGS },
  examples: [
    "pentestctl scans wait scan_c104e751 --fail-on high",
    "pentestctl scans wait scan_c104e751 --fail-on high --format markdown >> summary.md",
  ],

  async run(context, input) {
    gateOf(input);
    const session = await connect(context);
    await waitAndJudge(context, session, input.id ?? (await pickScan(context, session.api)), input);
  },
});
