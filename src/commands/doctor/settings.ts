import type { Accounts, StoredAccount } from "../../auth/accounts.ts";
import { ElevationLedger, temporaryScopesIn } from "../../auth/elevation-ledger.ts";
import { commandLine } from "../../auth/printed-commands.ts";
import type { Preferences } from "../../config/preferences.ts";
import { PROJECT_FILE } from "../../config/project-search.ts";
import { type Diagnosis, failure, pass, skip, warn } from "./result.ts";

export function checkPreferences({ project, readOnly, errors, warnings }: Preferences): Diagnosis[] {
  return [
    project.path ? pass("project", project.path) : skip("project", `no ${PROJECT_FILE} is in force here`),
    ...errors.map((error) => failure("settings", error, "repair the file, or move it away")),
    ...warnings.map((warning) => warn("settings", warning, "correct or remove that")),
    readOnly ? pass("read-only", `on, from ${readOnly.from}`) : skip("read-only", "off"),
  ];
}

/** It only looks. Any other command that uses the sign-in takes away what was left behind. */
export async function checkElevation(
  accounts: Accounts,
  stored: StoredAccount | undefined,
): Promise<Diagnosis[]> {
  if (!stored?.signIn.elevation) return [];
  const { inUse, leftBehind } = await new ElevationLedger(accounts, stored).withLock(temporaryScopesIn);
  const fix = `${commandLine(stored, "whoami")} takes it away if it is there, as any other run does`;
  return [
    ...(inUse.length > 0 ? [pass("elevation", `${inUse.join(", ")}, for a run that is under way`)] : []),
    ...(leftBehind.length > 0 ? [warn("elevation", `a run left ${leftBehind.join(", ")} behind`, fix)] : []),
  ];
}
