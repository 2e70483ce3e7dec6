import type { Finding } from "../../../../api/findings.ts";
import type { Scan } from "../../../../api/scans.ts";
import { unlessStopped } from "../../../../errors.ts";
import { Details } from "../../../../features/findings/details.ts";
import { leftBehind } from "../../../../features/repeats/left-behind.ts";
import { breaks, type Gate } from "../../../../features/scans/gate.ts";
import type { Api } from "../../../../http/client.ts";
import { firstOf, plural } from "../../../../terminal/words.ts";
import { nameOf } from "../../../vulns/parts/views.ts";

const PATIENCE_MS = 60_000;

/** Warns of what a gate on one scan cannot see. The verdict stands without it, and does not wait long for it. */
export async function leftBehindCaveats(
  api: Api,
  gated: { scan: Scan; findings: Finding[] },
  gate: Gate,
  withinMs = Infinity,
): Promise<string[]> {
  if (gated.scan.status !== "completed") return [];
  const matters = (finding: Finding): boolean => breaks(finding, gate, api.options.clock.now());
  const found = await api
    .with({ tries: 2 })
    .within(Math.min(withinMs, PATIENCE_MS), (reader) =>
      leftBehind(
        { details: new Details(reader), match: gate.match },
        gated,
        matters,
        gate.includeDependencies,
      ),
    )
    .catch(unlessStopped);
  if (!found)
    return ["The earlier scans of these assets could not be read, and may hold findings that still stand."];
  if (found.length === 0) return [];
  return [
    `Earlier scans of these assets hold ${plural(found.length, "unresolved finding")} at the gate's threshold that ` +
      `this scan does not repeat: ${firstOf(found.map(nameOf), 5)}. The platform may keep a recurring finding ` +
      "under its old scan, so gate with `pentestctl vulns check` too.",
  ];
}
