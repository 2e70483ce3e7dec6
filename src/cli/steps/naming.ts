import { CliError, Exit, failedWith, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { isSurelyId, looksLikeId } from "../../input/id-shape.ts";
import { nearest } from "../../input/near-match.ts";
import { idInLink, isLink, parseReference } from "../../input/reference.ts";
import { normalUrl, parseUrl } from "../../input/url.ts";
import { collect, textOf } from "../../terminal/view.ts";
import type { Catalog, Chosen, Identified } from "../catalog.ts";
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
  const record = records.find((one) => one.id === typed) ?? byName(catalog, records, typed);
  if (record) return { id: record.id, record };

  const names = records.map((one) => textOf(catalog.name?.(one)));
  const guess =
    names.find((name) => name.toLowerCase().includes(typed.toLowerCase())) ??
    nearest(
      typed,
      names.filter((name) => mayMean(typed, name)),
    );
  const linked = records.find((one) => one.id === id);
  const isId = linked || (mayBeId && (isSurelyId(id) || !guess));
  if (isId && !leadsToReceiver(typed, names, api)) return { id, record: linked };
  throw notFound(catalog, typed, guess);
}

/** Colleagues' addresses share most of their letters, and a guess must not be another person. */
function mayMean(typed: string, name: string): boolean {
  const [, person] = /^([^@/]+)@[^:/]+$/.exec(typed) ?? [];
  return !person || !!nearest(person, name.split("@", 1));
}

export function notFound(
  { noun, listedBy }: Pick<Catalog, "noun" | "listedBy">,
  typed: string,
  guess?: string,
): CliError {
  const message = `no ${noun} has ${quoted(typed)}${guess ? `; did you mean ${guess}?` : ""}`;
  return new CliError(Exit.notFound, "not_found", message, { fix: listedBy && `see them with: ${listedBy}` });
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

function byName<T extends Identified>(catalog: Catalog<T>, records: T[], typed: string): T | undefined {
  const { noun, name, isCurrent = () => true, describe } = catalog;
  const { spelling = (text: string): string => (isLink(text) ? normalUrl(text) : text) } = catalog;
  const named = records.filter(
    (record) => spelling(textOf(name?.(record))) === spelling(typed) && !catalog.contradicts?.(typed, record),
  );
  const matches = named.some(isCurrent) ? named.filter(isCurrent) : named;
  if (matches.length <= 1) return matches[0];
  const entry = (record: T): string => {
    const about = describe(record).filter((part) => part !== name?.(record));
    const made = "created_at" in record && `made ${textOf(record.created_at)}`;
    return `${record.id} (${[...about.map(textOf), made].filter(Boolean).join(", ")})`;
  };
  throw usageError(`more than one ${noun} has ${quoted(typed)}; use an id: ${matches.map(entry).join(", ")}`);
}

/** A URL on the host of some record's own URL is a mistyped name, and no link to the dashboard. */
function leadsToReceiver(typed: string, names: string[], { options }: Api): boolean {
  const host = isLink(typed) && parseUrl(typed)?.host;
  return host !== new URL(options.baseUrl).host && names.some((name) => parseUrl(name)?.host === host);
}

function quoted(typed: string): string {
  if (isLink(typed)) return "that URL";
  return /\w{24}/.test(typed) ? "that id or name" : `the id or name "${typed}"`;
}
