import { ASSET_TYPES, assetName } from "../../../api/assets.ts";
import { assetIdsOf, getScan, listScans, type Scan } from "../../../api/scans.ts";
import type { Api, Query } from "../../../http/client.ts";
import { present } from "../../../terminal/words.ts";
import { type NamedAssets, namesOf, queryOf } from "../../assets/flags/filters.ts";
import type { Filtered } from "../../findings/flags/filters.ts";
import type { Gap, Gate } from "../../gate/gate.ts";
import { loginGap } from "../../gate/scan-evidence.ts";
import { isPentest, NEWEST_FIRST } from "../related.ts";

/**
 * An asset that was never tested has no findings, and must not pass for clean, so each such gives a gap. An entry of
 * `named` without assets stands for the whole workspace.
 */
export async function untested(
  api: Api,
  { named, query }: Pick<Filtered, "named" | "query">,
  gate: Pick<Gate, "requireLogin">,
): Promise<Gap[]> {
  const isDependencies = query.finding_type === "dependency";
  const gaps = await Promise.all(named.map((assets) => gapOf(api, assets, gate, isDependencies)));
  return gaps.flatMap((gap) => gap ?? []);
}

async function gapOf(
  api: Api,
  assets: NamedAssets,
  gate: Pick<Gate, "requireLogin">,
  isDependencies: boolean,
): Promise<Gap | undefined> {
  const subject = namesOf([assets]) || "anything that this credential can see";
  let newest: Gap | undefined;
  for await (const row of completedScans(api, queryOf(assets))) {
    if (!isOf(row, assets) || !(isDependencies || (await isPentest(api, row)))) continue;
    const gap = loginGap(await getScan(api, row.id), gate);
    if (!gap) return undefined;
    newest ??= { ...gap, problem: `no scan of ${subject} has signed in: ${gap.problem}` };
  }
  const flags = present([
    assets.domain && `--domain ${assetName(assets.domain)}`,
    assets.repository && `--repo ${assetName(assets.repository)}`,
  ]);
  const advice = `To start one, run: ${["pentestctl scans start", ...flags].join(" ")}`;
  return newest ?? { kind: "untested", problem: `there is no completed pentest of ${subject}`, advice };
}

/** Checks the platform's filter against the scan's own list of assets, if it has one. */
const isOf = (scan: Scan, assets: NamedAssets): boolean =>
  ASSET_TYPES.every(
    (type) => !assets[type] || !(`${type}_ids` in scan) || assetIdsOf(scan, type).includes(assets[type].id),
  );

/** Newest first, and read only as far as they are wanted. */
async function* completedScans(api: Api, assets: Query): AsyncGenerator<Scan> {
  const query = { ...assets, status: "completed", ...NEWEST_FIRST };
  for await (const page of listScans(api, { query }))
    yield* page.filter(({ status }) => status === "completed");
}
