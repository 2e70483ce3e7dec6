import { listAssets } from "../../../api/assets.ts";
import type { Finding } from "../../../api/findings.ts";
import { matchRecord } from "../../../api/naming.ts";
import type { Context } from "../../../cli/context.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { ASSET_NAMING } from "../../assets/targets.ts";
import { originOf } from "../../scans/targets.ts";
import { requireRemote } from "../../source/checkout.ts";
import { keyOf, type Origin, originIn } from "../../source/origin.ts";
import { Reader } from "../../vulnerabilities/reader.ts";
import { allWithDependencies } from "../dependencies.ts";
import type { Filtered, FilterInput } from "./filters.ts";

/** Tells the upload that a finding is in. Unset if the scans show that nothing was ever uploaded. */
export async function readOrigins(api: Api): Promise<((finding: Finding) => Origin | undefined) | undefined> {
  const scans = await new Reader(api.quietly).scansById([]).catch(ignoring(Exit.denied));
  if (scans && ![...scans.values()].some(({ has_code_upload }) => has_code_upload)) return undefined;
  return (finding) => {
    const scan = scans?.get(finding.scan_id);
    return scan ? originOf(scan, finding) : originIn(finding.target);
  };
}

/**
 * For `--repo .`, which takes in the uploads of this checkout. An upload belongs to no asset, and its repository need
 * not be registered, so the whole workspace is listed and then narrowed. `resolve` makes the filter without them.
 */
export async function withUploads(
  { system }: Context,
  api: Api,
  input: FilterInput,
  resolve: (input: FilterInput) => Promise<Filtered>,
): Promise<Filtered> {
  const [remote, originAt] = await Promise.all([requireRemote(system), readOrigins(api)]);
  const isOurs = (origin?: Origin): boolean =>
    !!origin && origin.key === keyOf(remote.toLowerCase(), origin.folder ?? "");
  const has = (finding: Finding): boolean => isOurs(originAt?.(finding));
  const findingsOf = async (assets?: Filtered["assets"]): Promise<Finding[]> =>
    (await allWithDependencies(api, { query: {}, assets }, "if allowed")).rows;
  if (!originAt || !(await findingsOf()).some(has)) return resolve(input);

  const isRegistered = !!matchRecord(ASSET_NAMING, await listAssets(api, "repository").all(), remote);
  const filter = await resolve({
    ...input,
    repo: input.repo.filter((one) => isRegistered || one !== remote),
  });
  const ids = new Set(filter.named.length > 0 ? (await findingsOf(filter.assets)).map(({ id }) => id) : []);
  const keep = (finding: Finding): boolean => ids.has(finding.id) || has(finding);
  return {
    ...filter,
    assets: [],
    keep,
    uploads: { of: remote, has, hasScan: (scan) => isOurs(originOf(scan)) },
  };
}
