import * as v from "valibot";
import type { Api } from "../http/client.ts";
import { requireNoMore } from "../http/paging-styles.ts";
import { shown, unwrap } from "../http/response.ts";
import type { Finding } from "./findings.ts";
import { route } from "./operations.ts";

const Run = v.looseObject({ vulnerability_id: shown, retest_scan_id: shown, retest_status: shown });
export type Run = v.InferInput<typeof Run>;

/** The latest retest of each of a scan's findings. */
export async function retestsOf(api: Api, scanId: string): Promise<Run[]> {
  const answer = await api.get(route("scans.retests", scanId), v.looseObject({ runs: v.array(Run) }));
  // `total` is the progress of a round of retests, and may exceed the number of rows.
  requireNoMore(answer);
  return answer.runs;
}

/** Never retried, since it takes no idempotency key. Resolves with the retest's scan id, if there is one. */
export async function requestRetest(
  api: Api,
  finding: Finding,
  upload?: string,
): Promise<string | undefined> {
  const body = upload ? { upload_ids: [upload] } : {};
  const request = { ...route("findings.retest", finding.id), body };
  const { scan_id, id } = unwrap(await api.write(request), "scan");
  // If the answer is the finding itself, its `scan_id` is the original scan and not the retest.
  return [scan_id, id].find(
    (named): named is string =>
      typeof named === "string" && ![finding.id, finding.scan_id, ""].includes(named),
  );
}
