import type { Scan } from "../../api/scans.ts";
import { textOf } from "../../terminal/view.ts";

/** The word for a login that worked is not published, so any other than these counts as a failure. */
export const isLoginSuccess = (status: unknown): boolean =>
  /^(ok|success(ful)?|succeeded|pass(ed)?|verified|valid|authenticated|completed?|(logged|signed)_in)$/i.test(
    textOf(status),
  );

const NO_LOGIN = /^(none|n\/a|skipped|not_(required|needed|applicable|configured|attempted))$/i;

/** Set if a scan could not sign in to its target, and so may look clean. A list row lacks these fields. */
export function loginProblem(scan: Scan): string | undefined {
  const { id, auth_status: status, auth_failure_code: code } = scan;
  const neededNoLogin = !status || (NO_LOGIN.test(textOf(status)) && !textOf(scan.test_user_ids));
  if (!code && (neededNoLogin || isLoginSuccess(status))) return undefined;
  return `the scan ${id} could not sign in to its target (${textOf(code || status)})`;
}
