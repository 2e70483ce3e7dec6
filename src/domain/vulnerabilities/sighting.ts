import type { Finding } from "../../api/findings.ts";
import type { Details } from "../findings/details.ts";
import { type Marks, type Match, marksOf, needsDetail } from "./fingerprints.ts";

/** What one run matches with. */
export interface Matcher {
  details: Details;
  match: Match;
}

/** A finding as matching sees it: one that a scan has reported, or one that a baseline file remembers. */
export interface Known {
  marks: Marks;
  severity: unknown;
  status?: unknown;
  /** Unset for a file's, which holds only hashes. */
  finding?: Finding;
}

/** A finding of the platform's, whose marks grow once its detail is read. */
export class Sighting implements Known {
  readonly severity: unknown;
  readonly status: unknown;
  marks: Marks;
  #hasDetail = false;

  /** `disguise` makes the marks comparable with those of a file. */
  constructor(
    readonly finding: Finding,
    private readonly disguise = (marks: Marks): Marks => marks,
  ) {
    this.severity = finding.severity;
    this.status = finding.status;
    this.marks = disguise(marksOf(finding));
  }

  /** Reads the details that `mark` depends on, and no others. */
  static async complete(details: Details, all: readonly Known[], mark: Match): Promise<void> {
    const lacking = all
      .filter((known) => known instanceof Sighting)
      .filter((one) => !one.#hasDetail && one.marks.place && needsDetail(one.finding, mark));
    await details.each(lacking, async (one) => {
      one.marks = one.disguise(marksOf(one.finding, await details.of(one.finding)));
      one.#hasDetail = true;
    });
  }
}

export const sight = (finding: Finding): Sighting => new Sighting(finding);

/** Findings with the same key were reported together. One that no scan or review has stands alone. */
export const scanKeyOf = ({ finding }: Sighting): unknown =>
  finding.scan_id ?? finding.pr_review_id ?? finding;
