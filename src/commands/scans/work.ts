import { either } from "../../cli/resource/either.ts";
import { type ShowSpec, showing } from "../../cli/resource/reads.ts";
import { scanOrLatest } from "../../domain/scans/flags/catalog.ts";
import { agents } from "./agents/catalog.ts";

const WORK = {
  summary: "Show a scan's progress: its agents, leads and findings",
  title: ({ subject }) => `Work of ${subject}`,
  masks: true,
} satisfies Partial<ShowSpec>;

export default either(
  showing({
    ...WORK,
    operation: "scans.work",
    path: { id: scanOrLatest },
    examples: ["pentestctl scans work scan_c104e751"],
  }),
  showing({
    ...WORK,
    operation: "scans.agentWork",
    path: { id: scanOrLatest, agent: agents.flag("Only this agent, with its actions") },
    examples: ["pentestctl scans work scan_c104e751 --agent agent_recon"],
  }),
);
