import { type Finding, getFinding, listFindings } from "../../api/findings.ts";
import { CliError, Exit, type ExitCode, failedWith, ignoring, toCliError, usageError } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import {
  type DisplayNumber,
  idInLink,
  isLink,
  isUuid,
  parseDisplayNumber,
  parseReference,
  ticketKeyIn,
} from "../../input/reference.ts";
import { unwrapPasted } from "../../input/text.ts";
import { parseUrl } from "../../input/url.ts";
import { textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";

/** What people write before a number that has no prefix: the platform's name, which its headers have too. */
export const numberPrefixesOf = ({ options: { headerPrefix = "" } }: Api): string[] =>
  present(["vuln", "strix", headerPrefix.replace(/^x-/i, "").toLowerCase()]);

/** A platform with UUIDs may answer a number with 400 or 422. A 401 is left for the search to explain. */
const NO_FINDING: ExitCode[] = [Exit.notFound, Exit.usage, Exit.denied, Exit.signIn];

/** The id, display number or ticket in what a user typed, which may be a link. A ticket's link stays whole. */
export function findingName(typed: string, baseUrl: string): string {
  const text = unwrapPasted(typed);
  const host = isLink(text) && parseUrl(text)?.hostname;
  const isForeign = host !== new URL(baseUrl).hostname;
  if (host && ticketKeyIn(text) && (isForeign || !idInLink(text, "finding"))) return text;
  const name = parseReference(typed, "finding");
  // Every tracker has an /issues/17.
  if (host && parseDisplayNumber(name) && isForeign) {
    throw usageError(
      `that link leads to ${host} and not to the platform, so ${name} may not be a finding; if it is, give the number`,
    );
  }
  return name;
}

/**
 * Runs `use` on the finding that a user named. Ids are opaque and may look like numbers, so a name counts as
 * a display number only once a read has shown that no finding has it as its id.
 */
export async function withFinding<T>(
  api: Api,
  name: string,
  use: (id: string, record?: Finding) => Promise<T>,
): Promise<T> {
  const number = parseDisplayNumber(name);
  if (!number) return use(name);
  const useFound = (found: Finding): Promise<T> => use(found.id, found);
  if (name.startsWith("#")) return useFound(await findByNumber(api, name, number));

  const miss = await lookUpAsId(api.quietly, name);
  if (!miss) return use(name);
  if (miss.exit === Exit.denied) {
    // Without the scope to read findings, only `use` can tell. The search then says which scope is missing.
    return use(name).catch(async (error: unknown) => {
      if (!failedWith(error, Exit.notFound)) throw error;
      return useFound(await findByNumber(api, name, number));
    });
  }
  const isUnsure = miss.details.status === 500;
  const numbered = await findByNumber(api, name, number).catch((error: unknown) => {
    throw isUnsure && failedWith(error, Exit.notFound)
      ? miss.with({ message: `${error.message}, unless this error hides it: ${miss.message}` })
      : error;
  });
  // A platform with UUIDs may answer a number with 500. On any other, that error may hide a finding with this id.
  const isId = isUnsure && !isUuid(numbered.id) && (await search(api)).some((found) => found.id === name);
  return isId ? use(name) : useFound(numbered);
}

/** Resolves with the refusal, if the platform gives no finding for this id. A 500 is not worth another try. */
async function lookUpAsId(api: Api, name: string): Promise<CliError | undefined> {
  const look = (from: Api): Promise<CliError | undefined> =>
    getFinding(from, name).then(
      () => undefined,
      (thrown: unknown) => {
        const error = toCliError(thrown);
        if (NO_FINDING.includes(error.exit) || error.details.status === 500) return error;
        throw error;
      },
    );
  return look(api.with({ tries: 1 })).catch((error: unknown) => {
    if (!failedWith(error, Exit.temporary)) throw error;
    return look(api);
  });
}

async function search(api: Api, query: Query = {}): Promise<Finding[]> {
  const ordinary = await listFindings(api, { query }).all();
  const dependencies = listFindings(api.quietly, { query: { ...query, finding_type: "dependency" } });
  return [...ordinary, ...((await dependencies.all().catch(ignoring(Exit.denied))) ?? [])];
}

/** The search also matches titles and parts of numbers, so only the whole number counts. */
async function findByNumber(api: Api, name: string, { prefix, digits }: DisplayNumber): Promise<Finding> {
  const find = async (text: string): Promise<{ finding: Finding; prefix: string }[]> =>
    (await search(api, { search: text })).flatMap((finding) => {
      const number = parseDisplayNumber(finding.display_number);
      return number?.digits === digits ? [{ finding, prefix: number.prefix }] : [];
    });
  // Searching for the digits finds every spelling, unless the platform only matches the whole display number.
  const typed = name.replace(/^#/, "");
  let numbered = await find(digits);
  if (numbered.length === 0 && typed !== digits) numbered = await find(typed);
  const exact = numbered.filter((found) => found.prefix === prefix);
  const isAlias = numberPrefixesOf(api).includes(prefix);
  const close = numbered.filter((found) => prefix === "" || (isAlias && found.prefix === ""));
  const matches = new Map((exact.length > 0 ? exact : close).map(({ finding }) => [finding.id, finding]));
  const [finding] = matches.values();
  if (!finding) {
    throw new CliError(Exit.notFound, "not_found", `no finding has the id or number ${name}`);
  }
  if (matches.size > 1) {
    throw usageError(
      `several findings have the number ${name}; use an id: ${[...matches.keys()].join(", ")}`,
    );
  }
  return finding;
}

/** How a person names a finding: "#12", or else its id. */
export function nameOf({ id, display_number: number }: Finding): string {
  return textOf(number) ? `#${textOf(number).replace(/^#/, "")}` : id;
}

/** A finding's page in the dashboard, whose routes are not published. */
export const pageOf = ({ options }: Api, { id }: { id: string }): string =>
  `${options.baseUrl}/issues/${encodeURIComponent(id)}`;
