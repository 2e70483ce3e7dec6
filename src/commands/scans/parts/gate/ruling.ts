import type { Finding } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import { countsOf } from "../../../features/scans/counts.ts";
import type { Gate, Verdict } from "../../../features/scans/gate.ts";
import { type ListView, nameAndId, textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";
import { findingColumns } from "../../vulns/parts/views.ts";

export const blockers = ({ blocking }: Verdict, { failOn }: Gate): string =>
  `${plural(blocking.length, "unresolved finding")} at or above ${failOn}`;

export async function reportVerdict(
  { out, say }: Context,
  scan: Scan,
  gate: Gate,
  verdict: Verdict,
): Promise<void> {
  const { passed, blocking, read } = verdict;
  const isCompleted = scan.status === "completed";
  const caveats = isCompleted ? caveatsOf(scan, gate, verdict) : [];
  if (out.isJson) {
    for (const caveat of caveats) say.line(caveat);
    return out.record({ scan, passed, findings: blocking, caveats });
  }
  const title = `Gate ${passed ? "passed" : "failed"}`;
  const reason = isCompleted
    ? `${blockers(verdict, gate)}, of the ${read} that this credential can see`
    : `the scan ended as ${textOf(scan.status)}`;
  const view: ListView<Finding> = {
    title,
    columns: findingColumns,
    summary: [
      out.listFormat === "markdown" ? reason : `${title}: ${reason}`,
      `Scan: ${nameAndId(scan.title, scan.id)}`,
      ...caveats,
    ],
  };
  await out.list(blocking, view);
}

/** What the verdict does not cover. */
function caveatsOf(scan: Scan, { includeDependencies }: Gate, { read, blocking, unseen }: Verdict): string[] {
  const { total } = countsOf(scan);
  const snoozed = blocking.filter(({ status }) => status === "snoozed").length;
  return [
    snoozed > 0 && `The snooze of ${plural(snoozed, "finding")} has ended.`,
    !includeDependencies && "Dependency findings were not counted; --include-dependencies counts them.",
    total > read &&
      `The scan counts ${plural(total, "finding")}, but the list that this token can read has ${read}.`,
    unseen?.reach === "part" &&
      "This token does not see all the scan's assets, so only its own findings count.",
    unseen &&
      unseen.reach !== "part" &&
      `--allow-partial let through ${plural(unseen.count, "finding")} that could not be read.`,
    (/fail/i.test(textOf(scan.auth_status)) || !!scan.auth_failure_code) &&
      `The scan could not sign in to its target (${textOf(scan.auth_failure_code ?? scan.auth_status)}), so it may have missed findings.`,
  ].filter((caveat) => typeof caveat === "string");
}
