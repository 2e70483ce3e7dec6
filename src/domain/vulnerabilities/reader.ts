import { type Finding, findingsEver } from "../../api/findings.ts";
import { listScans, type Scan } from "../../api/scans.ts";
import type { Match } from "../../config/keys.ts";
import { Exit, failedWith } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { ofEachAsset, readWhole } from "../../http/paging.ts";
import { keptIn } from "../../input/grouping.ts";
import { Details } from "../findings/details.ts";
import type { Origin } from "../source/origin.ts";
import type { FindingCache } from "./cache.ts";
import { fingerprintOf, hashed, needsDetail } from "./fingerprints.ts";
import type { Occurrence } from "./occurrence.ts";
import { type Move, movesIn } from "./timeline.ts";

export interface ReaderOptions {
  cache?: FindingCache;
  /**
   * What to do about a finding's detail. By default a refusal is an error.
   * - `if allowed`: a refusal leaves the finding unmatched and open, which is safe for a gate.
   * - `never`: the rows are all that there is, as in a review.
   */
  details?: "if allowed" | "never";
}

/** What the model works on. */
export interface Listing {
  /** Every finding of the assets, whatever its status. */
  rows: Finding[];
  /** The filters by which they were listed. There are none for the whole workspace. */
  assets: Query[];
  /** Set if they were listed for a scan of uploaded source. This run may know more of its origin than the platform. */
  upload?: { scanId: string; origin?: Origin };
}

/** Reads what the model asks for, and nothing twice. */
export class Reader {
  readonly details: Details;
  readonly #findings = new Map<string, Promise<Finding[]>>();
  readonly #scans = new Map<string, Promise<Scan[]>>();

  constructor(
    readonly api: Api,
    readonly options: ReaderOptions = {},
  ) {
    this.details = new Details(api);
  }

  /** Every finding of one type that these assets have, or without any the workspace. */
  async findings(assets: Query[], finding_type?: Query[string], api = this.api): Promise<Finding[]> {
    const read = (query: Query): Promise<Finding[]> =>
      keptIn(this.#findings, JSON.stringify([query, api === this.api]), () => findingsEver(api, query));
    return ofEachAsset(assets, (asset) => read({ ...asset, finding_type }));
  }

  /** Their scans, with the retests. One that begins meanwhile has no findings yet, so one pass is enough. */
  scans(assets: Query[], api = this.api): Promise<Scan[]> {
    const more = { include_retests: true, sort_by: "created_at", sort_order: "asc" };
    return ofEachAsset(assets, (asset) => {
      const key = JSON.stringify(asset);
      const read = () => readWhole(() => listScans(api, { query: { ...asset, ...more } }), { once: true });
      // A quiet refusal is not kept, so that a caller who needs them gets it explained.
      return keptIn(this.#scans, key, read).catch((error: unknown) => {
        this.#scans.delete(key);
        throw error;
      });
    });
  }

  /** The same, to look up by a finding's `scan_id`. */
  async scansById(assets: Query[], api = this.api): Promise<Map<unknown, Scan>> {
    return new Map((await this.scans(assets, api)).map((scan) => [scan.id, scan]));
  }

  async detail(finding: Finding): Promise<Finding | undefined> {
    const { details } = this.options;
    if (details) return details === "never" ? undefined : this.details.of(finding);
    return this.details.required(finding).catch((error: unknown) => {
      if (!failedWith(error, Exit.notFound, Exit.denied)) throw error;
      throw error.with({ message: `cannot tell the state of the finding ${finding.id}: ${error.message}` });
    });
  }

  /** Completes the fingerprints of those whose rows are not enough for `match`, or without one of them all. */
  async fingerprint(some: readonly Occurrence[], match?: Match): Promise<void> {
    const complete = async (one: Occurrence): Promise<void> => {
      const { finding } = one;
      const read = () =>
        this.detail(finding).then((detail) => detail && hashed(fingerprintOf(finding, detail)));
      const whole = await (this.options.cache?.through(finding, "fingerprint", read) ?? read());
      if (whole) one.fingerprint = whole;
    };
    const lacking = match ? some.filter(({ finding }) => needsDetail(finding, match)) : some;
    if (lacking.length > 0) await Promise.all(lacking.map(complete));
  }

  /** Unset if the platform shows no history. */
  async moves(finding: Finding): Promise<Move[] | undefined> {
    const { cache, details } = this.options;
    if (details === "never") return undefined;
    const read = () => this.details.history(finding).then((history) => history && movesIn(history));
    // Only with this field does a row show that its history has grown.
    return cache && finding.status_changed_at ? cache.through(finding, "moves", read) : read();
  }
}
