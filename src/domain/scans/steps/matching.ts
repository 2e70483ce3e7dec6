import type { Scan } from "../../../api/scans.ts";
import type { Api } from "../../../http/client.ts";
import { distinct } from "../../../input/grouping.ts";
import { queryOf } from "../../assets/flags/filters.ts";
import type { Filtered } from "../../findings/flags/filters.ts";
import { endOf, scansOf } from "../related.ts";

/** The scans of a filter's assets and uploads, or else of the workspace, newest first. Retests are not among them. */
export async function scansMatching(api: Api, { named, uploads }: Filtered): Promise<Scan[]> {
  const [ofAssets, all] = await Promise.all([
    named.length > 0 || !uploads ? scansOf(api, named.map(queryOf), {}) : [],
    uploads ? scansOf(api, [], {}) : [],
  ]);
  return distinct([...ofAssets, ...all.filter((scan) => uploads?.hasScan(scan))]).sort(
    (a, b) => endOf(b) - endOf(a),
  );
}
