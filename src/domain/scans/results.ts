import { hasEnded, type Scan } from "../../api/scans.ts";
import { CliError, Exit } from "../../errors.ts";
import { loginProblem } from "./login.ts";

/** A scan that has not completed has only some of its findings. `use` completes "cannot be…". */
export function requireCompleted(scan: Scan, use: string): void {
  if (scan.status === "completed") return;
  const [exit, state, fix] = hasEnded(scan)
    ? [Exit.failure, "ended as", "see the others with: pentestctl scans list --status completed"]
    : [Exit.temporary, "is still", `pentestctl scans wait ${scan.id}`];
  const message = `the scan ${scan.id} ${state} ${scan.status}, so it cannot be ${use}`;
  throw new CliError(exit, "scan_incomplete", message, { fix });
}

/** For an export or a diff, which would present the findings of a scan without a login as complete. */
export function requireSignedIn(scan: Scan, use: string): void {
  const problem = loginProblem(scan);
  if (!problem) return;
  throw new CliError(Exit.failure, "login_failed", `${problem}, so it cannot be ${use}`, {
    fix: "mend the login and scan again, or add --no-require-login",
  });
}
