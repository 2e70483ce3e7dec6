import { type Finding, isResolvedStatus } from "../../api/findings.ts";
import { moveOf, peekHistory, timeOfChange } from "../../api/history.ts";
import { timeOf } from "../../input/time.ts";
import type { Details } from "../findings/details.ts";
import { isTriaged, mayBeWorse, withEndsOfSnoozes } from "../findings/severity.ts";
import type { Likeness } from "./compare.ts";
import type { Twinned } from "./twins.ts";

/** A status that is set this soon was set with the finding, and by nobody. */
const AT_BIRTH_MS = 1000;

/**
 * What the latest decision on a finding's twins says about it. Its own decision counts too, so that reopening
 * it ends an earlier one. There is nothing to say while every twin is unresolved.
 */
export async function carriedTriage(
  details: Details,
  { finding, twins }: Twinned,
): Promise<Likeness | undefined> {
  const { api } = details;
  const ofScans = twins.filter(({ twin }) => twin.finding.scan_id);
  const resolved = ofScans.filter(({ twin }) => isResolvedStatus(twin.status));
  if (resolved.every(({ isProbable }) => isProbable)) {
    const twin = resolved.find((one) => one.twin.status !== "fixed")?.twin.finding;
    return twin && { kind: "probable", twin };
  }

  const now = api.options.clock.now();
  const sure = ofScans.filter(({ isProbable }) => !isProbable).map(({ twin }) => twin.finding);
  const excuses = (twin: Finding): boolean =>
    twin.id !== finding.id && isTriaged(twin, now) && !mayBeWorse(finding.severity, twin.severity);
  const decisions: { twin: Finding; at: number }[] = [];
  for (const twin of await withEndsOfSnoozes(details, [...sure, finding])) {
    const at = await decidedAt(details, twin);
    if (at !== undefined) decisions.push({ twin, at });
  }
  // Of two decisions at the same time, the one that blocks counts.
  decisions.sort((a, b) => b.at - a.at || Number(excuses(a.twin)) - Number(excuses(b.twin)));
  const { twin = finding, at = 0 } = decisions[0] ?? {};
  if (excuses(twin)) return { kind: "triaged", twin };
  if (twin.id === finding.id) return undefined;
  if (isTriaged(twin, now)) return { kind: "worse", twin, was: twin.severity };
  const isBack = twin.status === "fixed" && !(at > Number(timeOf(finding.created_at)));
  return { kind: isBack ? "returned" : "undone", twin };
}

/** When a finding got its status, unless it is open and always was. A row may leave that out. */
export async function decidedAt(details: Details, finding: Finding): Promise<number | undefined> {
  const found = timeOf(finding.created_at) ?? 0;
  const isOpen = finding.status === "open";
  const dateIn = (record?: Finding): number | undefined =>
    [record?.status_changed_at, isOpen && record?.reopened_at]
      .map(timeOf)
      .find((time) => time !== undefined && (!isOpen || time > found + AT_BIRTH_MS));
  if (dateIn(finding) !== undefined || (isOpen && finding.status_changed_at === null)) return dateIn(finding);

  const history = await peekHistory(details.api, finding.id);
  const last = history?.findLast((change) => moveOf(change, "status")?.from);
  const date = last ? timeOfChange(last) : history ? undefined : dateIn(await details.of(finding));
  return date ?? (isOpen ? undefined : found);
}
