import { type Asset, type AssetType, listAssets } from "../api/assets.ts";
import { getScan, listScans } from "../api/scans.ts";
import { CliError, Exit, failedWith, toCliError } from "../errors.ts";
import { findAsset, isAssetName } from "../features/scans/targets.ts";
import type { Api } from "../http/client.ts";
import { didYouMean } from "../input/values.ts";
import type { Context } from "./context.ts";

// The platform answers a filter that names nothing with an empty list. So what a filter names is looked up.

/** The look-up is an extra, and must not make a command need another scope. Without it there is a warning. */
export async function lookUp<T>({ say }: Context, what: string, look: Promise<T>): Promise<T | undefined> {
  try {
    return await look;
  } catch (thrown) {
    const { exit, details, message } = toCliError(thrown);
    if (exit === Exit.interrupted) throw thrown;
    // The command's own request meets that too, and explains it.
    if (exit === Exit.signIn) return undefined;
    const why = details.requiredScope ? `that needs the scope ${details.requiredScope}` : message;
    say.warn(`${what} was not looked up (${why}), so a mistake in it would go unnoticed`);
    return undefined;
  }
}

export interface AssetFilters {
  domainId?: string;
  repositoryId?: string;
}

/** An asset that a filter names. Only its `id` is there if it could not be looked up. */
export type NamedAssets = Partial<Record<AssetType, Asset>>;

export async function resolveAssets(
  context: Context,
  api: Api,
  { domainId, repositoryId }: AssetFilters,
): Promise<NamedAssets> {
  const resolve = async (type: AssetType, typed: string | undefined): Promise<Asset | undefined> => {
    if (typed === undefined) return undefined;
    const assets = await lookUp(context, `--${type}-id`, listAssets(api.quietly, type).all());
    if (assets) {
      const isUnknownId = !isAssetName(typed) && !assets.some(({ id }) => id === typed);
      return isUnknownId && (await wasScanned(api, type, typed))
        ? { id: typed }
        : findAsset(typed, assets, type);
    }
    if (isAssetName(typed))
      context.say.warn(`--${type}-id looks like a name, which matches nothing; give the id`);
    return { id: typed };
  };
  return { domain: await resolve("domain", domainId), repository: await resolve("repository", repositoryId) };
}

/** An asset that was deleted may still have its scans and findings. */
async function wasScanned(api: Api, type: AssetType, id: string): Promise<boolean> {
  const scans = await listScans(api.quietly, { query: { [`${type}_id`]: id }, limit: 1 })
    .all()
    .catch(() => []);
  return scans.some((scan) => [scan[`${type}_ids`]].flat().includes(id));
}

/** For a `--scan` that matched nothing. */
export async function requireScan(context: Context, api: Api, id: string): Promise<void> {
  const exists = getScan(api.quietly, id).then(Boolean, (error: unknown) => {
    if (!failedWith(error, Exit.notFound, Exit.usage) || error.details.isMisrouted) throw error;
    return false;
  });
  if ((await lookUp(context, "--scan", exists)) !== false) return;
  const recent = await listScans(api.quietly, { limit: 100 })
    .all()
    .catch(() => []);
  const guess = didYouMean(
    id,
    recent.map((scan) => scan.id),
  );
  throw new CliError(Exit.notFound, "not_found", `no scan has the id ${id}${guess}`, {
    status: 404,
    fix: "see the ids with: pentestctl scans list",
  });
}
