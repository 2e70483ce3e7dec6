import pMap from "p-map";
import type { Asset } from "../../api/assets.ts";
import { CANCELLED, hasEnded, type Scan } from "../../api/scans.ts";
import { ignoringGone } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { keptIn } from "../../input/grouping.ts";
import { loginProblem } from "./login.ts";
import { endOf, inFullUnlessLarge, isPentest } from "./related.ts";
import { isSupplyChain, originOf, targetsOf } from "./targets.ts";

/** A scan's list row, and why it needs a look. Scripts depend on these words. */
export type Troubled = Scan & { attention: "running" | "failed" | "login_failed" };

/** For a list row, which does not tell. */
export async function couldNotSignIn(api: Api, row: Scan): Promise<boolean> {
  return !!loginProblem((await inFullUnlessLarge(api, row).catch(ignoringGone)) ?? row);
}

/** What a workspace's scans say of its assets. */
export class ScanReview {
  readonly #byTarget = new Map<string, Scan[]>();
  readonly #pentests = new Map<Scan, Promise<boolean>>();

  /** `scans` are newest first. */
  constructor(
    private readonly api: Api,
    private readonly scans: Scan[],
  ) {
    for (const scan of scans) {
      const named = [...targetsOf(scan), ...[originOf(scan)?.key ?? []].flat()];
      for (const target of named.length > 0 ? named : [scan.id])
        keptIn(
          this.#byTarget,
          isSupplyChain(scan) ? `dependencies of ${target}` : target,
          (): Scan[] => [],
        ).push(scan);
    }
  }

  /**
   * Those under way, and each target's last scan if that failed or could not sign in. For an asset this holds until a
   * better scan comes. Any other target may never be scanned again, so it counts only from `since` on.
   */
  async troubled(isAsset: (id: string) => boolean, since: number): Promise<Troubled[]> {
    const hasResult = (scan: Scan): boolean => hasEnded(scan) && !CANCELLED.includes(scan.status);
    const last = await pMap(
      this.#byTarget,
      async ([target, scans]) =>
        isAsset(target)
          ? this.#newestPentest(scans.filter(hasResult))
          : scans.find((scan) => hasResult(scan) && endOf(scan) >= since),
      this.#limit,
    );
    const isLast = new Set(last);
    const judge = async (scan: Scan): Promise<Troubled | []> => {
      if (!hasEnded(scan)) return { ...scan, attention: "running" };
      if (!isLast.has(scan)) return [];
      if (scan.status !== "completed") return { ...scan, attention: "failed" };
      return (await couldNotSignIn(this.api, scan)) ? { ...scan, attention: "login_failed" } : [];
    };
    return (await pMap(this.scans, judge, this.#limit)).flat();
  }

  /** The assets that have no completed pentest. */
  async unscanned(assets: Asset[]): Promise<Asset[]> {
    const isTested = async ({ id, last_scan_at }: Asset): Promise<unknown> => {
      const scans = this.#byTarget.get(id);
      // A scan may have been deleted, or may not name its assets.
      if (!scans) return last_scan_at && !this.#byTarget.has(`dependencies of ${id}`);
      return this.#newestPentest(scans.filter(({ status }) => status === "completed"));
    };
    const tested = await pMap(assets, isTested, this.#limit);
    return assets.filter((_, index) => !tested[index]);
  }

  get #limit(): { concurrency: number } {
    return { concurrency: this.api.options.concurrency };
  }

  async #newestPentest(scans: Scan[]): Promise<Scan | undefined> {
    for (const scan of scans)
      if (await keptIn(this.#pentests, scan, () => isPentest(this.api, scan))) return scan;
    return undefined;
  }
}
