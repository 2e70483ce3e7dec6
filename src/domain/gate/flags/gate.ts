import { SEVERITIES } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { FlagScope } from "../../../cli/input.ts";
import { retyped } from "../../../cli/input.ts";
import type { Session } from "../../../cli/session.ts";
import { INCLUDE_DEPENDENCIES } from "../../findings/flags/filters.ts";
import { matchFlag } from "../../vulnerabilities/views.ts";
import { baselineFlag } from "./baseline.ts";
import { reportFlag } from "./reports.ts";

/** What every gate takes, beside its rule. */
export const JUDGING_FLAGS = {
  includeDependencies: INCLUDE_DEPENDENCIES,
  allowPartial: flag.toggle("Judge only the findings that can be read, even if the scan counts more"),
  baseline: baselineFlag,
  carryTriage: flag.toggle(
    "Do not fail on a repeat of a finding that is ignored, not_affected or still snoozed",
    {
      operations: ["GET /scans", "GET /vulnerabilities/{vulnerabilityId}/history"],
    },
  ),
  match: matchFlag(),
  report: reportFlag,
};

export const FAIL_ON = flag.choice(
  "severity",
  "Exit 3 if an unresolved finding has this severity or a higher one",
  SEVERITIES,
);

/** What a flag adds that makes `scans start` wait. */
export const WAITS: FlagScope = { scope: "scans:read", when: "when it waits" };

const SCAN_GATE = {
  ...JUDGING_FLAGS,
  requireLogin: flag.toggle("Fail if the scan could not sign in to its target; --test-user implies this"),
};

export const GATE_FLAGS = flag.section("Failing on findings (the gate)", {
  ...flag.each({ failOn: FAIL_ON }, () => ({
    scopes: [WAITS, { scope: "vulnerabilities:read" }],
    operations: ["GET /vulnerabilities", "GET /vulnerabilities/{vulnerabilityId}", "GET /scans"],
  })),
  ...flag.each(SCAN_GATE, () => ({ needs: ["failOn"] })),
  maxWait: flag.duration(
    "Stop waiting after this long, such as 90m, and leave the scan running; 12h if left out",
    {
      scopes: [WAITS],
    },
  ),
});

/** The command that takes up the same wait, with the same gate. */
export function resumeCommand(
  { invocation }: Context,
  { command }: Session,
  id: string,
  ...more: string[]
): string {
  const { typed } = invocation;
  const implied = typed.failOn && typed.testUser ? { requireLogin: [""] } : {};
  return command(
    "scans",
    "wait",
    id,
    ...retyped({ failOn: FAIL_ON, ...SCAN_GATE }, { ...typed, ...implied }),
    ...more,
  );
}
