import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { type FlagScope, retyped } from "../../../cli/input.ts";
import type { Session } from "../../../cli/session.ts";
import { FAIL_ON, GATES_SOURCE, JUDGING_FLAGS } from "../../../domain/gate/flags/gate.ts";
import { MODEL_OPERATIONS } from "../../../domain/vulnerabilities/flags.ts";

/** The scope of a flag that makes `scans start` wait. */
export const WAITS: FlagScope = { scope: "scans:read", when: "when it waits" };

export const GATE_FLAGS = flag.section("Failing on findings (the gate)", {
  ...flag.each({ failOn: FAIL_ON }, () => ({
    scopes: [WAITS, { scope: "vulnerabilities:read" }, GATES_SOURCE],
    operations: MODEL_OPERATIONS,
  })),
  ...flag.each(JUDGING_FLAGS, () => ({ needs: ["failOn"] })),
  maxWait: flag.duration(
    "Stop waiting after this long, such as 90m, and leave the scan running; 12h if left out",
    {
      scopes: [WAITS],
    },
  ),
});

/** The command that resumes this wait, with the same gate. */
export function resumeCommand({ invocation }: Context, { command }: Session, id: string): string {
  return command("scans", "wait", id, ...retyped({ failOn: FAIL_ON, ...JUDGING_FLAGS }, invocation.typed));
}
