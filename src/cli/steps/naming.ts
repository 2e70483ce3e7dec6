import { guessName, type Identified, matchRecord, notFound } from "../../api/naming.ts";
import { Exit, failedWith } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { isSurelyId, looksLikeId } from "../../input/id-shape.ts";
import { idInLink, isLink, parseReference } from "../../input/reference.ts";
import { parseUrl } from "../../input/url.ts";
import { collect, textOf } from "../../terminal/view.ts";
import type { Catalog, Chosen } from "../catalog.ts";
import type { Context } from "../context.ts";

/** A longer word is more likely a pasted secret, which is neither sent in a path nor repeated. */
const LONGEST_ID = 40;

export function mayBeName({ name, isName }: Catalog, typed: string): boolean {
  return !!name && (isName?.(typed) ?? true);
}

/** The record with this id, link or exact name. Ids are opaque, so what may be one is tried even if no list has it. */
export async function findRecord<T extends Identified>(
  context: Context,
  api: Api,
  catalog: Catalog<T>,
  typed: string,
): Promise<Chosen<T>> {
  if (catalog.find) return catalog.find(api, typed, context);
  if (!mayBeName(catalog, typed)) return { id: catalog.link ? parseReference(typed, catalog.link) : typed };

  const id = (catalog.link && isLink(typed) ? idInLink(typed, catalog.link) : typed) ?? "";
  const mayBeId = looksLikeId(id) && !isLink(id) && id.length <= LONGEST_ID;
  const records = mayBeId
    ? await listIfAble(context, api, catalog, id)
    : await collect(await catalog.list(api, Infinity));
  if (!records) return { id };
  const record = matchRecord(catalog, records, typed);
  if (record) return { id: record.id, record };

  const linked = records.find((one) => one.id === id);
  const isId = linked || (mayBeId && (isSurelyId(id) || !guessName(catalog, records, typed)));
  const names = records.map((one) => textOf(catalog.name?.(one)));
  if (isId && !leadsToReceiver(typed, names, api)) return { id, record: linked };
  throw notFound(catalog, typed, records);
}

/** An id must work without the scope to list. Where it may be a name after all, only that refusal is passed over. */
async function listIfAble<T extends Identified>(
  { say }: Context,
  api: Api,
  catalog: Catalog<T>,
  id: string,
): Promise<T[] | undefined> {
  try {
    return await collect(await catalog.list(api.quietly, Infinity));
  } catch (error) {
    const isRefused = failedWith(error, Exit.denied, Exit.signIn);
    if (failedWith(error, Exit.interrupted) || !(isRefused || isSurelyId(id))) throw error;
    if (!isSurelyId(id)) say.warn(`${id} is taken for an id, since names could not be looked up`);
    return undefined;
  }
}

/** A URL on the host of some record's own URL is a mistyped name, and no link to the dashboard. */
function leadsToReceiver(typed: string, names: string[], { options }: Api): boolean {
  const host = isLink(typed) && parseUrl(typed)?.host;
  return host !== new URL(options.baseUrl).host && names.some((name) => parseUrl(name)?.host === host);
}
