import { type Finding, isResolvedStatus } from "../../api/findings.ts";
import { distinctBy } from "../../input/grouping.ts";
import { bySeverity, mayBeWorse } from "../findings/severity.ts";
import type { Occurrence } from "./occurrence.ts";
import type { Reader } from "./reader.ts";
import { changeDateIn, severityAt, wasReopenedAfter } from "./timeline.ts";
import type { Vulnerability } from "./vulnerability.ts";

// Compares a vulnerability with earlier decisions or a baseline: why it is let through, or why it counts as new.

export interface Likeness {
  /**
   * - `repeated`, `triaged`: nothing new. It was known before, or a decision covers it.
   * - `probable`: its title differs from that of the original, so only `--match loose` would accept it.
   * - `worse`, `returned`: it is more severe than it was, or has come back after a fix.
   * - `reopened`, `unsure`: it has been reopened, or has a history that cannot be read.
   * - `undone`: a decision has ended, or a later change has replaced it.
   */
  kind: "repeated" | "triaged" | "probable" | "worse" | "returned" | "reopened" | "unsure" | "undone";
  /** The earlier finding that it is compared with. Unset for an entry of a baseline file. */
  original?: Finding;
  /** For `worse`: the severity before. */
  was?: unknown;
}

export const isLetThrough = (likeness?: Likeness): boolean =>
  likeness?.kind === "repeated" || likeness?.kind === "triaged";

function returnOf({ returnedAfter: fixed, open }: Vulnerability): Likeness | undefined {
  return fixed && { kind: open.includes(fixed) ? "reopened" : "returned", original: fixed.finding };
}

/** Compares a vulnerability with the decisions on its findings. Unset if there never was one. */
export function likenessToDecisions(vulnerability: Vulnerability): Likeness | undefined {
  const { decision, newest, open, episode, lookalikes, severity } = vulnerability;
  if (decision) return { kind: "triaged", original: decision.on.finding };

  const decided = episode.filter((one) => isResolvedStatus(one.status) && one.source === newest.source);
  const exact = decided.findLast((one) => one.series === newest.series && one.branch === newest.branch);
  const { limit = severity } = exact?.timeline ?? {};
  if (exact && mayBeWorse(severity, limit)) return { kind: "worse", original: exact.finding, was: limit };
  const reopened = exact && open.findLast((one) => one.timeline.reopenedAt || one.status === "snoozed");
  if (reopened) {
    const isOwn = reopened === newest && newest.status !== "snoozed";
    return { kind: isOwn ? "reopened" : "undone", original: reopened.finding };
  }
  const similar = [...lookalikes, ...decided].findLast(
    (one) =>
      one.series !== newest.series && isResolvedStatus(one.status) && !one.isOfReview && !open.includes(one),
  );
  return similar ? { kind: "probable", original: similar.finding } : returnOf(vulnerability);
}

/** A vulnerability as it was known at some time: in an earlier scan, or in a baseline. */
export interface Known {
  /** Oldest first. There are none if only a file remembers it. */
  occurrences: Occurrence[];
  asOf: number;
  /** Its severity then, if that was noted. */
  severity?: unknown;
  /** Whether an open finding counts as known. One with a new title may not. */
  accepts(one: Occurrence): boolean;
}

/** Whether an open vulnerability is still the one that was known, or has come back, been reopened or got worse. */
export async function likenessToKnown(
  reader: Reader,
  vulnerability: Vulnerability,
  known: Known,
): Promise<Likeness> {
  const { open, newest, since = Infinity, severity, episode } = vulnerability;
  const { occurrences, asOf } = known;
  const last = occurrences.at(-1);
  const original = last?.finding;
  const returned = since > asOf ? returnOf(vulnerability) : undefined;
  if (returned) return returned;
  const isAfterFix = ({ reportedAt = Infinity }: Occurrence): boolean =>
    !(reportedAt < Number(last?.fix?.at));
  if (last?.status === "fixed" && open.some(isAfterFix)) return { kind: "returned", original };
  const fixed = localFixIn(vulnerability, asOf);
  if (fixed) return { kind: "returned", original: fixed.finding };
  if (!open.every(known.accepts)) return { kind: "probable", original };

  const mayHaveChanged = (one: Occurrence): boolean =>
    (one === last && one === newest) ||
    (one.source === newest.source && Number(changeDateIn(one.finding)) > asOf);
  for (const one of episode.filter(mayHaveChanged)) {
    const history = await reader.history(one.finding);
    if (!history && one === last && one === newest) return { kind: "unsure", original };
    if (wasReopenedAfter(one.finding, history ?? [], asOf))
      return { kind: "reopened", original: one.finding };
  }

  const was = known.severity ?? (await worstThen(reader, known, new Set(open)));
  return mayBeWorse(severity, was) ? { kind: "worse", original, was } : { kind: "repeated", original };
}

/**
 * A fix since `asOf`, after which the flaw came back on the same branch. `returnedAfter` misses this while another
 * branch or upload has kept the vulnerability open.
 */
function localFixIn({ occurrences, open }: Vulnerability, asOf: number): Occurrence | undefined {
  const fixedAt = ({ timeline, reportedAt }: Occurrence): number => timeline.changedAt ?? Number(reportedAt);
  const fixes = occurrences.filter((one) => one.status === "fixed" && fixedAt(one) > asOf);
  if (fixes.length === 0) return undefined;
  const standing = occurrences.filter(({ decision }) => !decision);
  const firsts = distinctBy(open, ({ branch }) => branch).map(
    ({ branch, source }) =>
      standing.find((one) => one.branch === branch && one.source === source) as Occurrence,
  );
  return fixes.findLast((fix) =>
    firsts.some(({ branch, reportedAt = Infinity }) => branch === fix.branch && reportedAt >= fixedAt(fix)),
  );
}

/** The worst severity at the time of `known`. That of a finding which is being judged comes from its history. */
async function worstThen(
  reader: Reader,
  { occurrences, asOf }: Known,
  judged: Set<Occurrence>,
): Promise<unknown> {
  let worst: { severity: unknown } | undefined;
  for (const one of occurrences.toReversed().sort(bySeverity)) {
    if (worst && bySeverity(one, worst) >= 0) break;
    const severity = judged.has(one)
      ? severityAt(one.finding, await reader.history(one.finding), asOf)
      : one.severity;
    if (!worst || bySeverity({ severity }, worst) < 0) worst = { severity };
  }
  return worst?.severity;
}
