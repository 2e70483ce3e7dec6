import { severitiesFrom } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import { type ListView, nameAndId, textOf } from "../../../terminal/view.ts";
import { plural, present } from "../../../terminal/words.ts";
import { findingRowsView } from "../../findings/views/finding.ts";
import { signInCaveat } from "../../scans/caveats.ts";
import { countsOf } from "../../scans/counts.ts";
import type { Compared } from "../../vulnerabilities/compare.ts";
import { limited } from "../../vulnerabilities/sla.ts";
import { comparedJson, NOTE_COLUMN } from "../../vulnerabilities/views.ts";
import { type Gate, thresholdOf, type Verdict } from "../gate.ts";

/** A verdict in words, as the terminal and every report tell it. */
export interface Ruling extends Pick<Verdict, "passed" | "blocking" | "excused"> {
  scan?: Scan;
  /** For the gate on a pull request. */
  review?: object;
  /** "Gate failed" */
  title: string;
  /** "2 unresolved findings at or above high" */
  cause: string;
  /** The cause, with how much was looked at. */
  reason: string;
  /** What was judged, and what was let through. */
  facts: string[];
  /** What the verdict does not cover. */
  caveats: string[];
  /** Whether the gate could let findings through, so that each has a reason for being new or not. */
  hasNotes: boolean;
  /** Whether a finding can block by its age. */
  hasLimits: boolean;
}

export interface Judged {
  gate: Gate;
  verdict: Verdict;
  scan?: Scan;
  /** For a gate on filters. */
  subject?: string;
  caveats?: string[];
}

export function rulingOn(judged: Judged): Ruling {
  const { gate, verdict, scan, subject } = judged;
  const { passed, blocking, excused, read } = verdict;
  const hasNotes = !!gate.baseline || gate.carryTriage;
  const rules = [
    gate.failOn && `at or above ${gate.failOn}`,
    gate.sla && "open for longer than --sla allows",
  ];
  const count = plural(blocking.length, `${hasNotes ? "new " : ""}unresolved finding`);
  const cause = `${count} ${rules.filter(Boolean).join(" or ")}`;
  const hasEndedBadly = scan && scan.status !== "completed";
  return {
    passed,
    blocking,
    excused,
    scan,
    title: `Gate ${passed ? "passed" : "failed"}`,
    cause,
    reason: hasEndedBadly
      ? `the scan ended as ${textOf(scan.status)}`
      : `${cause}, of the ${read.length} that this credential can see`,
    facts: present([
      scan && `Scan: ${nameAndId(scan.title, scan.id)}`,
      subject && `Findings of: ${subject}`,
      ...(hasEndedBadly ? [] : excuses(gate, verdict)),
    ]),
    caveats: hasEndedBadly ? [] : [...caveatsOf(judged), ...(judged.caveats ?? [])],
    hasNotes,
    hasLimits: !!gate.sla,
  };
}

function excuses({ baseline, carryTriage }: Gate, { blocking, excused }: Verdict): unknown[] {
  const count = (kind: string): number =>
    [...blocking, ...excused].filter(({ likeness }) => likeness?.kind === kind).length;
  const name = baseline && ("scan" in baseline ? baseline.scan.id : baseline.path);
  return [
    name && `Let through by the baseline ${name}: ${count("repeated")}`,
    carryTriage && `Let through by earlier triage: ${count("triaged")}`,
    count("probable") > 0 && `Probably repeats, which --match loose would take: ${count("probable")}`,
  ];
}

function caveatsOf({ gate, scan, verdict: { read, blocking, unseen }, subject }: Judged): string[] {
  const total = scan && !subject ? countsOf(scan).total : 0;
  const snoozed = blocking.filter(({ finding }) => finding.status === "snoozed").length;
  const named = gate.sla && !gate.failOn ? limited(gate.sla) : [];
  const unlimited =
    named.length > 0 ? severitiesFrom(thresholdOf(gate)).filter((one) => !named.includes(one)) : [];
  return present([
    snoozed > 0 && `The snooze of ${plural(snoozed, "finding")} has ended.`,
    !gate.includeDependencies && "Dependency findings were not counted; --include-dependencies counts them.",
    unlimited.length > 0 &&
      `--sla has no limit for ${unlimited.join(" or ")} findings, so those never block.`,
    gate.sla &&
      scan &&
      "A finding's age counts from this scan's record of it; without --scan, older records count too.",
    total > read.length &&
      `The scan counts ${plural(total, "finding")}, but the list that this token can read has ${read.length}.`,
    unseen?.reach === "part" &&
      "This token does not see all the scan's assets, so only its own findings count.",
    unseen &&
      unseen.reach !== "part" &&
      `--allow-partial let through ${plural(unseen.count, "finding")} that could not be read.`,
    scan && signInCaveat(scan),
    !scan &&
      blocking.some(({ likeness }) => likeness?.kind === "returned" || likeness?.twin?.status === "fixed") &&
      "A fix closes only one record. If a finding is older than the fix of its twin, retest or close it too.",
  ]);
}

export function rulingJson({ scan, review, passed, blocking, excused, caveats }: Ruling): object {
  return {
    scan,
    review,
    passed,
    findings: blocking.map(comparedJson),
    excused: excused.map(comparedJson),
    caveats,
  };
}

/** In Markdown the title is a heading of its own. */
export function rulingView(ruling: Ruling, isMarkdown: boolean): ListView<Compared> {
  const { title, reason, facts, caveats, blocking, hasNotes, hasLimits } = ruling;
  const { columns, forPeople } = findingRowsView(blocking, hasNotes ? [NOTE_COLUMN] : []);
  return {
    title,
    columns,
    forPeople: forPeople.map((column) =>
      hasLimits && column.header === "Found" ? { ...column, optional: false } : column,
    ),
    summary: [isMarkdown ? reason : `${title}: ${reason}`, ...facts, ...caveats],
  };
}

export function excusedView({ excused }: Ruling): ListView<Compared> {
  return { title: "Let through", ...findingRowsView(excused, [NOTE_COLUMN]) };
}
