import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { resolveFilter } from "../../domain/findings/flags/filters.ts";
import { limitsOf, MODEL_OPERATIONS, READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { NO_LIMITS } from "../../domain/vulnerabilities/steps/matching.ts";
import { usageError } from "../../errors.ts";
import { TRIAGE_FLAGS } from "./flags.ts";

const FOR_ACTIONS = ["vulnerabilities:write", "integrations:read", "scans:write"] as const;

export default defineCommand({
  summary: "Work through the open vulnerabilities, on a full screen",
  about:
    "A queue, worst first, with the chosen one in full. One key dismisses, snoozes, marks as fixed, files a ticket or " +
    "retests, and ? lists the keys. A change of status is made at once, and u undoes it; a ticket and a retest ask first. " +
    "In read-only mode, or without the scopes to write, you can still read. It ends with a list of what was changed, and " +
    "exits 0 only if all of that was saved.",
  effect: "spend",
  role: "changes on request",
  scopes: [...READS_VULNERABILITIES.scopes, ...FOR_ACTIONS],
  spareScopes: [...READS_VULNERABILITIES.spareScopes, ...FOR_ACTIONS],
  operations: [
    ...MODEL_OPERATIONS,
    "findings.update",
    "tickets.preview",
    "tickets.push",
    "findings.retest",
    "scans.retests",
  ],
  input: TRIAGE_FLAGS,
  examples: ["pentestctl triage", "pentestctl triage --only new --min-severity high"],

  async run(context, input) {
    const {
      system: { stdin, stdout, env },
      settings,
    } = context;
    if (!stdin.isTTY || !stdout.isTTY || !settings.mayAsk || env.TERM === "dumb")
      throw usageError(
        "triage needs a person at a terminal",
        "for the same queue as a list, run: pentestctl vulns list --current",
      );
    if (context.globals.tokenFile === "-")
      throw usageError("stdin carries the keys, so the token cannot come from there");
    if (input.only === "overdue" && !limitsOf(context, input))
      throw usageError("--only overdue needs limits", NO_LIMITS);
    const session = await connect(context);
    const filter = await resolveFilter(context, session.api, input);
    const [{ Loop }, { report }] = [await import("./loop.ts"), await import("./report.ts")];
    const { state, failure } = await Loop.run(context, session, filter, input);
    await report(context, session, state, failure);
  },
});
