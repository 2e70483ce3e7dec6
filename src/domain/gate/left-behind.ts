import type { Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { unlessStopped } from "../../errors.ts";
import { Details } from "../findings/details.ts";
import { leftBehindCaveat, MAY_BE_KEPT } from "../scans/caveats.ts";
import { leftBehind } from "../vulnerabilities/left-behind.ts";
import { breaks, type Gate, type Verdict } from "./gate.ts";

const PATIENCE_MS = 60_000;

/** Warns of what a gate on one scan cannot see. The verdict stands without it, and does not wait long for it. */
export async function leftBehindCaveats(
  details: Details,
  scan: Scan,
  { ofScan: findings }: Verdict,
  gate: Gate,
  withinMs = Infinity,
): Promise<string[]> {
  if (!findings) return [];
  const { api } = details;
  const matters = (finding: Finding): boolean => breaks(finding, gate, api.options.clock.now());
  const found = await api
    .with({ tries: 2 })
    .within(Math.min(withinMs, PATIENCE_MS), (reader) =>
      leftBehind(
        { details: new Details(reader, details), match: gate.match },
        { scan, findings },
        matters,
        gate.includeDependencies,
      ),
    )
    .catch(unlessStopped);
  if (!found)
    return ["The earlier scans of these assets could not be read, and may hold findings that still stand."];
  if (found.length === 0) return [];
  const advice = `${MAY_BE_KEPT}, so also gate with \`pentestctl vulns check\`, without --scan.`;
  return [`${leftBehindCaveat(found, " at the gate's threshold")} ${advice}`];
}
