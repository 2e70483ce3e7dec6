import type { Finding } from "../../api/findings.ts";
import { textOf } from "../../terminal/view.ts";
import { filesOf, kindOf, packageOf } from "../findings/location.ts";

// The one rule for when two findings are the same vulnerability. The platform publishes no fingerprint, and a
// wrong match hides a vulnerability. So a mark that is in doubt is left out, and matches nothing.

export const MATCHES = ["exact", "loose"] as const;
export type Match = (typeof MATCHES)[number];

export interface Marks {
  id: string;
  /** The finding that this one is a retest of. */
  origin?: string;
  /** Equal for the same title, target, method, endpoint and file; or the same CVE, target, package and manifest. */
  exact?: string;
  /** The same, with the CWE in place of the title. */
  loose?: string;
  /** What a row tells of `exact`. Where this differs, no detail is worth its request. */
  rough?: string;
  /** What a row tells of `loose`, and so of both. */
  place?: string;
}

/** Whether a mark needs fields that this row of a list leaves out. */
export function needsDetail(row: Finding, mark: Match): boolean {
  const kind = kindOf(row);
  if (kind === "dependency") {
    const { name, manifest } = packageOf(row);
    return mark === "exact" && !(name && manifest);
  }
  return (kind === "code" && filesOf(row).length === 0) || (mark === "loose" && row.cwe == null);
}

/** A detail counts only for the marks that need it, so that they are the same whatever else was read. */
export function marksOf(row: Finding, detail?: Finding): Marks {
  const recordFor = (mark: Match): Finding | undefined =>
    needsDetail(row, mark) ? detail && { ...row, ...detail } : row;
  const origin = textOf(row.retest_of_vulnerability_id ?? detail?.retest_of_vulnerability_id) || undefined;
  const target = spaced(row.target);
  const marksOfKind = kindOf(row) === "dependency" ? dependencyMarks : ordinaryMarks;
  const { exact, loose, rough, place } = target ? marksOfKind(row, target, recordFor) : {};
  return { id: row.id, origin, exact, loose, rough, place };
}

type MarksOfKind = (
  row: Finding,
  target: string,
  recordFor: (mark: Match) => Finding | undefined,
) => Partial<Marks>;

// No part but the last has a line break, so that is what stands between them.

const dependencyMarks: MarksOfKind = (row, target, recordFor) => {
  const cve = spaced(row.cve).toUpperCase();
  if (!cve) return {};
  const place = `${cve}\n${target}`;
  const record = recordFor("exact");
  const found = record && packageOf(record);
  return { place, rough: place, exact: found && `${place}\n${JSON.stringify([found.name, found.manifest])}` };
};

const ordinaryMarks: MarksOfKind = (row, target, recordFor) => {
  const endpoint = spaced(row.endpoint);
  const place = `${target}\n${spaced(row.method).toUpperCase()}\n${endpoint}`;
  const title = spaced(row.title).normalize().toLowerCase();
  const rough = `${place}\n${title}`;
  const inFiles = (named: string, record: Finding, mayBeAnywhere: boolean): string | undefined => {
    const files = filesOf(record);
    if (files.length > 0) return `${named}\n${JSON.stringify(files)}`;
    return endpoint || mayBeAnywhere ? named : undefined;
  };
  const [withFile, withCwe] = [recordFor("exact"), recordFor("loose")];
  const cwe = withCwe && weaknessesIn(withCwe.cwe);
  return {
    place,
    rough,
    exact: withFile && title ? inFiles(rough, withFile, kindOf(row) === "live") : undefined,
    loose: cwe ? inFiles(`${place}\n${cwe}`, withCwe, false) : undefined,
  };
};

function spaced(value: unknown): string {
  // Most text has only single blanks, and is then not copied.
  return textOf(value)
    .replace(/\s\s+|[^\S ]/g, " ")
    .trim();
}

/** The numbers, in order. A placeholder such as `CWE-0` or `NVD-CWE-noinfo` names no weakness. */
function weaknessesIn(cwe: unknown): string {
  const numbers = textOf(cwe).matchAll(/(?:^|,\s*|CWE[- ]?)0*([1-9]\d*)\b/gi);
  return [...new Set([...numbers].map(([, number]) => number))].sort().join(",");
}
