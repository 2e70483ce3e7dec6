import type { Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { textOf } from "../../terminal/view.ts";
import { firstOf, plural } from "../../terminal/words.ts";
import { nameOf } from "../findings/views/finding.ts";

// Why a scan with few findings may not be a clean one, in the same words wherever that matters.

export function signInCaveat({ auth_status: status, auth_failure_code: code }: Scan): string | undefined {
  if (!code && !/fail/i.test(textOf(status))) return undefined;
  return `The scan could not sign in to its target (${textOf(code ?? status)}), so it may have missed findings.`;
}

export const MAY_BE_KEPT = "The platform may keep a recurring finding under its old scan";

/** `which` narrows the findings that were looked for, and starts with a blank. */
export function leftBehindCaveat(findings: Finding[], which = ""): string {
  const count = plural(findings.length, "unresolved finding");
  return `Earlier scans of these assets hold ${count}${which} that this scan does not repeat: ${firstOf(findings.map(nameOf), 5)}.`;
}
