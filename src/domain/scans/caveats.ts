import type { Scan } from "../../api/scans.ts";
import { textOf } from "../../terminal/view.ts";

/** Why a scan with few findings may not be a clean one. */
export function signInCaveat({ auth_status: status, auth_failure_code: code }: Scan): string | undefined {
  if (!code && !/fail/i.test(textOf(status))) return undefined;
  return `The scan could not sign in to its target (${textOf(code ?? status)}), so it may have missed findings.`;
}
