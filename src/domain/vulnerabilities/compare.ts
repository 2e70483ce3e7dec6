import { type Finding, isClosedStatus } from "../../api/findings.ts";
import { moveOf, peekHistory, timeOfChange } from "../../api/history.ts";
import type { Api } from "../../http/client.ts";
import { timeOf } from "../../input/time.ts";
import { mayBeWorse } from "../findings/severity.ts";
import type { Marks } from "./fingerprints.ts";
import { type Pair, pairEachScan } from "./pairing.ts";
import { type Known, type Matcher, Sighting } from "./sighting.ts";

/** What was known at some time: the findings of a scan, or of a baseline file. */
export interface Baseline {
  known: Known[];
  /** A finding that was reopened or raised after this is no longer the one that was known. */
  asOf: number;
  disguise?(marks: Marks): Marks;
}

/** How a finding stands to its twin. Without a twin it has none of these, and is simply new. */
export interface Likeness {
  /**
   * - `repeated`, `triaged`: nothing new. The twin is in the baseline, or was set aside.
   * - `probable`: only `loose` would take the twin.
   * - `worse`, `returned`: it is more severe than its twin, or that was fixed.
   * - `reopened`, `unsure`: it kept its id, and has been reopened, or has a history that cannot be read.
   * - `undone`: a twin was set aside, but that decision has lapsed or a later one has replaced it.
   */
  kind: "repeated" | "triaged" | "probable" | "worse" | "returned" | "reopened" | "unsure" | "undone";
  /** Unset for a twin in a baseline file. */
  twin?: Finding;
  /** For `worse`: the severity before. */
  was?: unknown;
}

export interface Compared {
  finding: Finding;
  likeness?: Likeness;
}

export const isNew = ({ likeness }: Compared): boolean =>
  likeness?.kind !== "repeated" && likeness?.kind !== "triaged";

/** Says for each of `wanted` whether it is new. The `others` of their scans count too, as each can take a twin. */
export async function compare(
  matcher: Matcher,
  { known, asOf, disguise }: Baseline,
  wanted: readonly Finding[],
  others: readonly Finding[] = [],
): Promise<Compared[]> {
  const { details } = matcher;
  const ids = new Set(wanted.map(({ id }) => id));
  const news = [...wanted, ...others.filter(({ id }) => !ids.has(id))].map(
    (one) => new Sighting(one, disguise),
  );
  const pairs = await pairEachScan(matcher, { olds: known, news }, ({ finding }) => ids.has(finding.id));

  const ownTwins: [Finding, Likeness][] = [];
  const compared = news.slice(0, wanted.length).map((one): Compared => {
    const found = pairs.get(one);
    const isOwnTwin = found?.twin.marks.id === one.marks.id;
    const likeness = found && likenessTo(one, found, isOwnTwin);
    if (isOwnTwin && likeness?.kind === "repeated") ownTwins.push([one.finding, likeness]);
    return { finding: one.finding, likeness };
  });
  await details.each(ownTwins, async ([finding, likeness]) => {
    // A file has the severity of that time. A scan's record is the one of today.
    Object.assign(likeness, await changeSince(details.api, finding, asOf, !!likeness.twin));
  });
  return compared;
}

function likenessTo({ severity }: Sighting, { twin, isProbable }: Pair, isOwnTwin: boolean): Likeness {
  if (isProbable) return { kind: "probable", twin: twin.finding };
  if (twin.status === "fixed" && !isOwnTwin) return { kind: "returned", twin: twin.finding };
  if (mayBeWorse(severity, twin.severity)) return { kind: "worse", twin: twin.finding, was: twin.severity };
  return { kind: "repeated", twin: twin.finding };
}

/** What has made a finding new again under its old id, if anything has. */
async function changeSince(
  api: Api,
  finding: Finding,
  time: number,
  asksSeverity: boolean,
): Promise<Likeness | undefined> {
  const history = await peekHistory(api, finding.id);
  if (!history) return { kind: "unsure" };
  const moves = (field: string) =>
    history.filter((change) => timeOfChange(change) > time).flatMap((change) => moveOf(change, field) ?? []);
  const isReopened =
    moves("status").some(({ from, to }) => isClosedStatus(from) && !isClosedStatus(to)) ||
    (timeOf(finding.reopened_at) ?? -Infinity) > time;
  if (isReopened) return { kind: "reopened" };
  const [first] = asksSeverity ? moves("severity") : [];
  return first && mayBeWorse(finding.severity, first.from) ? { kind: "worse", was: first.from } : undefined;
}
