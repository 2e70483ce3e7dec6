import * as flag from "../../cli/flags.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { writing } from "../../cli/resource/writes.ts";
import { scanId } from "../../domain/scans/flags/catalog.ts";
import { agents } from "./agents/catalog.ts";

export default writing({
  summary: "Steer a running scan with a message",
  about: "This prints no reply. `scans trace --follow` shows what the agent does next.",
  operation: "scans.message",
  path: { id: scanId },
  fields: {
    message: flag.asked(
      flag.argument(flag.text("message", "What to tell the agent", { unless: ["interrupt"] })),
    ),
    agent: sentAs("agent_id", agents.flag("Send to this agent instead of the root agent")),
    interrupt: sentAs(
      "cancel_current",
      flag.toggle("Interrupt the agent's current step before it gets the message"),
    ),
  },
  checkWith: ({ ids, values }) => [
    ...["scans", "trace", ...ids, "--all"],
    ...(values.agent_id ? ["--agent", String(values.agent_id)] : []),
  ],
  done: ({ subject, values }) =>
    values.message ? `Sent the message to ${subject}` : `Interrupted ${subject}`,
  examples: ["pentestctl scans message scan_9bab5464 'Leave the checkout alone'"],
});
