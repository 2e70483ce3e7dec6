import { type Finding, isDismissal, isResolvedStatus } from "../../api/findings.ts";
import { type Column, textOf } from "../../terminal/view.ts";
import { plural, present } from "../../terminal/words.ts";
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

/** "3 open vulnerabilities", or with --no-skip-repeats "3 open findings". */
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

function describe(finding: Finding, { kind, original, was }: Likeness): string {
  const name = original ? nameOf(original) : "one in the baseline";
  const isOther = original && original.id !== finding.id;
  const isDecided = original && isResolvedStatus(original.status);
  switch (kind) {
    case "repeated":
      return isOther ? `repeats ${name}` : "in the baseline";
    case "triaged":
      return isOther
        ? `repeats ${name}, which is ${textOf(original.status)}`
        : `is ${textOf(finding.status)}`;
    case "probable":
      return `probably ${name}${isDecided ? `, ${decisionWord(original)}` : ""}`;
    case "worse":
      return `was ${textOf(was) || "unrated"}${isOther ? ` as ${name}` : ""}${original && isDismissal(original.status) ? ` when ${decisionWord(original)}` : ""}`;
    case "returned":
      return `was fixed${isOther ? ` as ${name}` : ""}`;
    case "reopened":
      return `${isOther ? `${name} ` : ""}was reopened`;
    case "unsure":
      return "its history cannot be read";
    case "undone":
      if (original?.status !== "snoozed") return `${name} is ${textOf(original?.status)} now`;
      return `${isOther ? `the snooze of ${name}` : "its snooze"} has ${original.snoozed_until ? "ended" : "no end"}`;
  }
}

/** What to do about those that differ from an earlier finding only in their titles. `these` names all the rows. */
export function rewordedAdvice(rows: Compared[], these = "these"): string | undefined {
  const count = rows.filter(({ likeness }) => likeness?.kind === "probable").length;
  if (count === 0) return undefined;
  const [look, them] =
    count > 1 ? ["look like earlier findings", "them"] : ["looks like an earlier finding", "it"];
  return `${count} of ${these} ${look} with a new title. To accept ${them}, add --match loose.`;
}

export const NOTE_COLUMN: Column<Compared> = { header: "Note", value: noteOf };

export function lineOf(compared: Compared): string {
  const { finding } = compared;
  const where = present([targetOf(finding), whereOf(finding)]).join(" ");
  const about = `${nameOf(finding)} ${textOf(finding.severity)}: ${textOf(finding.title)}`;
  return present([`${about} (${present([where, finding.id]).join(", ")})`, noteOf(compared)]).join("; ");
}

/** The finding's record, with the id of its original. An entry of a baseline file has no id. */
export function comparedJson(compared: Compared): object {
  const { finding, likeness, isEarlier } = compared;
  if (!likeness) return isEarlier ? { ...finding, earlier: true, reason: noteOf(compared) } : finding;
  const field = isLetThrough(likeness)
    ? "repeats"
    : likeness.kind === "probable"
      ? "probably_repeats"
      : "twin";
  const original =
    likeness.kind === "triaged" && likeness.original?.id === finding.id ? undefined : likeness.original;
  const about = {
    [field]: original?.id ?? null,
    likeness: likeness.kind,
    reason: noteOf(compared),
    earlier: isEarlier,
  };
  // Adding fields to a spread is slow, which shows with thousands of findings.
  return Object.assign({}, finding, about);
}
