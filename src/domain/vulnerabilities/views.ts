import * as flag from "../../cli/flags.ts";
import type { Flag, Traits } from "../../cli/input.ts";
import { type Column, textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";
import { nameOf, whereOf } from "../findings/views/finding.ts";
import { type Compared, isNew } from "./compare.ts";
import { MATCHES, type Match } from "./fingerprints.ts";

export function matchFlag(traits?: Traits): Flag<Match> {
  const help =
    "How to recognise the same finding in another scan (loose accepts the same CWE in place of the same title)";
  return flag.withDefault(flag.choice("match", help, MATCHES, traits), "exact");
}

/** Why a finding counts as new, or does not, in a few words. It is empty for one that has no twin. */
export function noteOf({ finding, likeness }: Compared): string {
  if (!likeness) return "";
  const { kind, twin, was } = likeness;
  const name = twin ? nameOf(twin) : "one in the baseline";
  const isOther = twin && twin.id !== finding.id;
  switch (kind) {
    case "repeated":
      return isOther ? `repeats ${name}` : "in the baseline";
    case "triaged":
      return `repeats ${name}, which is ${textOf(twin?.status)}`;
    case "probable":
      return `probably ${name}`;
    case "worse":
      return `was ${textOf(was) || "unrated"}${isOther ? ` as ${name}` : ""}`;
    case "returned":
      return `was fixed${isOther ? ` as ${name}` : ""}`;
    case "reopened":
      return "was reopened";
    case "unsure":
      return "its history cannot be read";
    case "undone":
      return twin?.status === "snoozed"
        ? `the snooze of ${name} has ended`
        : `${name} is ${textOf(twin?.status)} now`;
  }
}

export const NOTE_COLUMN: Column<Compared> = { header: "Note", value: noteOf };

/** One line for a log. */
export function lineOf(compared: Compared): string {
  const { finding } = compared;
  const where = present([textOf(finding.target), whereOf(finding)]).join(" ");
  const about = `${nameOf(finding)} ${textOf(finding.severity)}: ${textOf(finding.title)}`;
  return present([`${about} (${present([where, finding.id]).join(", ")})`, noteOf(compared)]).join("; ");
}

/** The finding's own record, with what is known of its twin. A twin in a baseline file has no id to give. */
export function comparedJson(compared: Compared): object {
  const { finding, likeness } = compared;
  if (!likeness) return finding;
  const field = !isNew(compared) ? "repeats" : likeness.kind === "probable" ? "probably_repeats" : "twin";
  const about = { [field]: likeness.twin?.id ?? null, likeness: likeness.kind, reason: noteOf(compared) };
  // Adding fields to a spread is slow, which shows with thousands of findings.
  return Object.assign({}, finding, about);
}
