import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import { chooseRecord } from "../../../cli/steps/choosing.ts";
import { type AssetLists, assetLists, resolveAssets } from "../../../domain/assets/flags/filters.ts";
import { isLatest, scans } from "../../../domain/scans/flags/catalog.ts";
import { findLatest } from "../../../domain/scans/flags/filter.ts";
import { inFullUnlessLarge, outlineOf } from "../../../domain/scans/related.ts";
import { usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";

/** For a command whose scan may be `latest`. */
export const LATEST_FLAGS = assetLists(
  (noun) => `With latest: the newest scan of this ${noun}, by id or name`,
);

/** The scan that an argument names, or that a person picks. */
export async function chooseScan(
  context: Context,
  api: Api,
  typed: string | undefined,
  lists: AssetLists,
): Promise<Scan> {
  if (isLatest(typed)) {
    return inFullUnlessLarge(api, await findLatest(context, api, await resolveAssets(context, api, lists)));
  }
  if (typed === undefined) context.ask.requirePerson("the <scan>");
  if (lists.domain.length + lists.repo.length > 0)
    throw usageError("--domain and --repo go only with latest");
  return outlineOf(api, (await chooseRecord(context, api, scans, typed)).id);
}
