import { hasEnded, type Scan } from "../../api/scans.ts";
import { CliError, Exit } from "../../errors.ts";

/** A scan that has not completed has only some of its findings. `use` completes "cannot be…". */
export function requireCompleted(scan: Scan, use: string): void {
  if (scan.status === "completed") return;
  const [exit, state, fix] = hasEnded(scan)
    ? [Exit.failure, "ended as", "see the others with: pentestctl scans list --status completed"]
    : [Exit.temporary, "is still", `pentestctl scans wait ${scan.id}`];
  const message = `the scan ${scan.id} ${state} ${scan.status}, so it cannot be ${use}`;
  throw new CliError(exit, "scan_incomplete", message, { fix });
}
