import { type Finding, isDismissal, isResolvedStatus } from "../../api/findings.ts";
import { type Column, dayOf, type Field, textOf } from "../../terminal/view.ts";
import { dateOf, firstOf, plural, present } from "../../terminal/words.ts";
import { nameOf } from "../findings/reference.ts";
import { targetOf, whereOf } from "../findings/views/finding.ts";
import { isLetThrough, type Likeness, likenessToDecisions } from "./likeness.ts";
import type { Rules } from "./model.ts";
import { recordOf, type Vulnerability } from "./vulnerability.ts";

/** A row of a verdict, a diff or the list of what is open. */
export interface Compared {
  finding: Finding;
  likeness?: Likeness;
  /** In a scan's gate: only earlier scans have reported it. */
  isEarlier?: boolean;
}

export function comparedOf(vulnerability: Vulnerability): Compared {
  return { finding: recordOf(vulnerability), likeness: likenessToDecisions(vulnerability) };
}

/** What a command counts. */
export const countOf = ({ skipRepeats }: Pick<Rules, "skipRepeats">, count: number, kind = ""): string =>
  skipRepeats
    ? plural(count, `${kind} vulnerability`.trim(), `${kind} vulnerabilities`.trim())
    : plural(count, `${kind} finding`.trim());

const decisionWord = ({ status }: Finding): string =>
  status === "fixed" || status === "snoozed" ? status : "dismissed";

/** Why a finding is let through, or is not, in a few words. */
export function noteOf({ finding, likeness, isEarlier }: Compared): string {
  return present([isEarlier && "from an earlier scan", likeness && describe(finding, likeness)]).join("; ");
}

function describe(finding: Finding, { kind, twin, was }: Likeness): string {
  const name = twin ? nameOf(twin) : "one in the baseline";
  const isOther = twin && twin.id !== finding.id;
  const isDecided = twin && isResolvedStatus(twin.status);
  switch (kind) {
    case "repeated":
      return isOther ? `repeats ${name}` : "in the baseline";
    case "triaged":
      return isOther ? `repeats ${name}, which is ${textOf(twin.status)}` : `is ${textOf(finding.status)}`;
    case "probable":
      return `probably ${name}${isDecided ? `, ${decisionWord(twin)}` : ""}`;
    case "worse":
      return `was ${textOf(was) || "unrated"}${isOther ? ` as ${name}` : ""}${twin && isDismissal(twin.status) ? ` when ${decisionWord(twin)}` : ""}`;
    case "returned":
      return `was fixed${isOther ? ` as ${name}` : ""}`;
    case "reopened":
      return `${isOther ? `${name} ` : ""}was reopened`;
    case "unsure":
      return "its history cannot be read";
    case "undone":
      if (twin?.status !== "snoozed") return `${name} is ${textOf(twin?.status)} now`;
      return `${isOther ? `the snooze of ${name}` : "its snooze"} has ${twin.snoozed_until ? "ended" : "no end"}`;
  }
}

/** What to do about those that differ from an earlier finding only in their titles, if there are any. */
export function rewordedAdvice(rows: Compared[]): string | undefined {
  const count = rows.filter(({ likeness }) => likeness?.kind === "probable").length;
  if (count === 0) return undefined;
  return `${plural(count, "looks like an earlier finding", "look like earlier findings")} with a new title. --match loose accepts such findings.`;
}

export const NOTE_COLUMN: Column<Compared> = { header: "Note", value: noteOf };

/** One line for a log. */
export function lineOf(compared: Compared): string {
  const { finding } = compared;
  const where = present([targetOf(finding), whereOf(finding)]).join(" ");
  const about = `${nameOf(finding)} ${textOf(finding.severity)}: ${textOf(finding.title)}`;
  return present([`${about} (${present([where, finding.id]).join(", ")})`, noteOf(compared)]).join("; ");
}

/** The finding's own record, with what is known of its twin. A twin in a baseline file has no id to give. */
export function comparedJson(compared: Compared): object {
  const { finding, likeness, isEarlier } = compared;
  if (!likeness) return isEarlier ? { ...finding, earlier: true, reason: noteOf(compared) } : finding;
  const field = isLetThrough(likeness)
    ? "repeats"
    : likeness.kind === "probable"
      ? "probably_repeats"
      : "twin";
  const twin = likeness.kind === "triaged" && likeness.twin?.id === finding.id ? undefined : likeness.twin;
  const about = {
    [field]: twin?.id ?? null,
    likeness: likeness.kind,
    reason: noteOf(compared),
    earlier: isEarlier,
  };
  // Adding fields to a spread is slow, which shows with thousands of findings.
  return Object.assign({}, finding, about);
}

/** The state of a finding's vulnerability, and what it is owed to: "dismissed by #1 (not_affected, 2026-03-01)". */
export function describeState(vulnerability: Vulnerability, finding: Finding): string {
  const { state, decision, open, severity } = vulnerability;
  if (decision) {
    const { on, at } = decision;
    const facts = present([
      state === "dismissed" && textOf(on.status),
      at !== undefined && dateOf(at),
      state === "snoozed" && `until ${dayOf(on.finding.snoozed_until)}`,
    ]);
    const by = on.finding.id === finding.id ? "" : ` by ${nameOf(on.finding)}`;
    return `${state}${by}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}`;
  }
  const own = vulnerability.occurrences.find((one) => one.finding.id === finding.id);
  const cover = own?.decision?.on.finding;
  const names = firstOf(open.map((one) => nameOf(one.finding)).reverse(), 5);
  return present([
    cover ? `open in ${names}` : "open",
    cover && cover.id !== finding.id && `${nameOf(cover)} covers only this finding`,
    severity !== finding.severity && `at worst ${textOf(severity)}`,
    noteOf(comparedOf(vulnerability)),
  ]).join("; ");
}

const MOST_NAMED = 12;

/** For the view of one of its findings. */
export function stateFields(vulnerability: Vulnerability, finding: Finding): Field[] {
  const { occurrences, returnedAfter, since } = vulnerability;
  const others = occurrences.map((one) => one.finding).filter(({ id }) => id !== finding.id);
  return [
    ["State", describeState(vulnerability, finding), "state"],
    ["First seen", others.length > 0 ? occurrences[0]?.finding.created_at : undefined, "deadline"],
    [
      "Came back",
      returnedAfter && since !== undefined ? new Date(since).toISOString() : undefined,
      "deadline",
    ],
    ["Other findings", firstOf(others.map(nameOf).reverse(), MOST_NAMED)],
  ];
}
