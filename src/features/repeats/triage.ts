import type { Finding } from "../../api/findings.ts";
import { historyOf, moveOf, timeOfChange } from "../../api/history.ts";
import { Exit, ignoring } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { timeOf } from "../../input/time.ts";
import type { Details } from "../findings/details.ts";
import { isTriaged, mayBeWorse, withEndsOfSnoozes } from "../findings/standing.ts";
import type { Likeness } from "./compare.ts";
import type { Twinned } from "./twins.ts";

const SET_ASIDE: unknown[] = ["ignored", "not_affected", "snoozed"];

/** A status that is set this soon was set with the finding, and by nobody. */
const AT_BIRTH_MS = 1000;

/**
 * What the latest decision on a finding's twins says about it. Its own decision counts too, so that reopening
 * it ends an earlier one. There is nothing to say if no twin was ever set aside.
 */
export async function carriedTriage(
  details: Details,
  { finding, twins }: Twinned,
): Promise<Likeness | undefined> {
  const { api } = details;
  const ofScans = twins.filter(({ twin }) => twin.finding.scan_id);
  const setAside = ofScans.filter(({ twin }) => SET_ASIDE.includes(twin.status));
  if (setAside.every(({ isProbable }) => isProbable)) {
    return setAside[0] && { kind: "probable", twin: setAside[0].twin.finding };
  }

  const now = api.options.clock.now();
  const sure = ofScans.filter(({ isProbable }) => !isProbable).map(({ twin }) => twin.finding);
  const excuses = (twin: Finding): boolean =>
    twin.id !== finding.id && isTriaged(twin, now) && !mayBeWorse(finding.severity, twin.severity);
  const decisions: { twin: Finding; at: number }[] = [];
  for (const twin of await withEndsOfSnoozes(details, [...sure, finding])) {
    const at = await decidedAt(api, twin);
    if (at !== undefined) decisions.push({ twin, at });
  }
  // Of two decisions at the same time, the one that blocks counts.
  decisions.sort((a, b) => b.at - a.at || Number(excuses(a.twin)) - Number(excuses(b.twin)));
  const twin = decisions[0]?.twin ?? finding;
  if (excuses(twin)) return { kind: "triaged", twin };
  if (twin.id === finding.id) return undefined;
  if (isTriaged(twin, now)) return { kind: "worse", twin, was: twin.severity };
  return { kind: twin.status === "fixed" ? "returned" : "undone", twin };
}

/** When a finding got its status, unless it is open and always was. A row may leave that out. */
async function decidedAt(api: Api, finding: Finding): Promise<number | undefined> {
  const found = timeOf(finding.created_at) ?? 0;
  const isOpen = finding.status === "open";
  const changed = timeOf(finding.status_changed_at);
  if (changed !== undefined && (!isOpen || changed > found + AT_BIRTH_MS)) return changed;
  if (isOpen && finding.status_changed_at === null) return undefined;
  const history = await historyOf(api.quietly, finding.id).catch(ignoring(Exit.notFound, Exit.denied));
  const last = history?.findLast((change) => moveOf(change, "status")?.from);
  if (last) return timeOfChange(last);
  return isOpen ? undefined : found;
}
