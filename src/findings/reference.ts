import type { Api, Query } from "../api/client.ts";
import { type Finding, listFindings } from "../api/findings.ts";
import { CliError, Exit, failedWith, ignoring, usageError } from "../errors.ts";

/** `12`, `#12`, or a number behind a prefix, such as `VULN-12`. */
const DISPLAY_NUMBER = /^#?([a-z]{1,10}-)?\d{1,12}$/i;

const bare = (number: unknown): string => String(number).replace(/^#/, "").toLowerCase();

/**
 * Runs `use` on the finding that a user named. Ids are opaque and may look like numbers, so the name is
 * tried as an id first, and as a display number only if no finding has that id.
 */
export async function withFinding<T>(api: Api, name: string, use: (id: string) => Promise<T>): Promise<T> {
  if (!DISPLAY_NUMBER.test(name)) return use(name);
  if (!name.startsWith("#")) {
    try {
      return await use(name);
    } catch (error) {
      // A platform whose ids are UUIDs may answer a number with 400 or 422.
      if (!failedWith(error, Exit.notFound, Exit.usage)) throw error;
    }
  }
  return use(await idOfNumber(api, name));
}

/** The search also matches titles and parts of numbers, so only an exact match counts. */
async function idOfNumber(api: Api, name: string): Promise<string> {
  const search = (from: Api, query: Query = {}): Promise<Finding[]> =>
    listFindings(from, { query: { ...query, search: name.replace(/^#/, "") } }).all();
  const ordinary = await search(api);
  const dependencies = await search(api.quietly, { finding_type: "dependency" }).catch(ignoring(Exit.denied));
  const matches = [...ordinary, ...(dependencies ?? [])].filter(
    (finding) => bare(finding.display_number) === bare(name),
  );
  const [id, ...others] = new Set(matches.map((finding) => finding.id));
  if (id === undefined) {
    throw new CliError(Exit.notFound, "not_found", `no finding has the id or number ${name}`);
  }
  if (others.length > 0) {
    throw usageError(`several findings have the number ${name}; use an id: ${[id, ...others].join(", ")}`);
  }
  return id;
}
