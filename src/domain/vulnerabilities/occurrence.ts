import type { Finding } from "../../api/findings.ts";
import { timeOf } from "../../input/time.ts";
import { isOfReview, kindOf } from "../findings/location.ts";
import type { Origin } from "../source/origin.ts";
import { type Fingerprint, fingerprintOf, hashed, normalizeSpaces, siteOf } from "./fingerprints.ts";
import type { Timeline } from "./timeline.ts";

/** A status that resolves a finding, and may cover others: fixed, ignored, not_affected or a running snooze. */
export interface Decision {
  /** The finding that has the status. */
  on: Occurrence;
  /** Unset if the platform does not tell. */
  at?: number;
}

/** One finding, with what the steps in `model.ts` learn about it. */
export class Occurrence {
  readonly reportedAt: number | undefined;
  readonly isLive: boolean;
  readonly site: string | undefined;
  target: string;
  /** Its position among all findings, oldest first. */
  order = 0;
  /** The number of its scan or review, counted in the order of their first reports. */
  scan = 0;
  /** Findings of one place may match. Unset for one that matches nothing. */
  place: string | undefined;
  /** A fix covers only its own branch. */
  branch: unknown;
  /** Set if it is in uploaded source. For `formerPlaces`, see migrations/upload-names.ts. */
  upload: { origin?: Origin; formerPlaces: string[] } | undefined;
  /** A decision covers only findings with the same `source`. */
  source: unknown;
  /** The findings of retests that found this flaw again. */
  retests: readonly Occurrence[] = NONE;
  /** The first of the findings that it matches exactly, which stands for all of them. */
  series: Occurrence = this;
  timeline: Timeline = NO_CHANGES;
  /** What resolves it. Unset while it is open. */
  decision: Decision | undefined;
  /** The first fix that covers it, even if a later decision is its `decision`. */
  fix: Decision | undefined;
  /** The first of all the decisions that cover it, from when it has not been open. */
  closedBy: Decision | undefined;
  #fingerprint: Fingerprint | undefined;

  constructor(public finding: Finding) {
    this.reportedAt = timeOf(finding.created_at);
    this.isLive = kindOf(finding) === "live";
    this.site = siteOf(finding);
    this.target = normalizeSpaces(finding.target);
  }

  get severity(): unknown {
    return this.finding.severity;
  }

  get status(): unknown {
    return this.finding.status;
  }

  get isOfReview(): boolean {
    return isOfReview(this.finding);
  }

  /** Hashed. It is made from the list row alone, until `Reader.fingerprint` adds the detail. */
  get fingerprint(): Fingerprint {
    this.#fingerprint ??= hashed(fingerprintOf(this.finding));
    return this.#fingerprint;
  }

  set fingerprint(whole: Fingerprint) {
    this.#fingerprint = whole;
  }
}

const NONE: readonly Occurrence[] = [];
export const NO_CHANGES: Timeline = {};

export const byAge = (a: Occurrence, b: Occurrence): number => a.order - b.order;

export const spansScans = (some: readonly Occurrence[]): boolean =>
  some.some(({ scan }) => scan !== some[0]?.scan);
