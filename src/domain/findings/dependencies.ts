import { allFindings, type Finding, type FindingFilter } from "../../api/findings.ts";
import { Exit, failedWith, ignoring } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";

// The platform lists dependency findings only apart from the others, and only with a scope of their own.

export type Dependencies = "required" | "if allowed" | "left out";

export interface Listed {
  rows: Finding[];
  /** Whether dependency findings were wanted, and the credential may not read them. */
  lacksDependencies: boolean;
}

type Read = (api: Api, findingType: Query[string]) => Promise<Finding[]>;

/** Reads the findings of the `type` that a filter names, or else of both lists. */
export async function withDependencies(
  api: Api,
  type: Query[string],
  dependencies: Dependencies,
  read: Read,
): Promise<Listed> {
  if (type || dependencies === "left out") return { rows: await read(api, type), lacksDependencies: false };
  const [ordinary, more] = await Promise.all([
    read(api, undefined),
    readDependencies(api, dependencies, read),
  ]);
  return { rows: more?.length ? distinct([...ordinary, ...more]) : ordinary, lacksDependencies: !more };
}

/** `allFindings`, with the dependency findings that match too. */
export function allWithDependencies(
  api: Api,
  filter: FindingFilter,
  dependencies: Dependencies,
  options?: Parameters<typeof allFindings>[2],
): Promise<Listed> {
  return withDependencies(api, filter.query.finding_type, dependencies, (from, finding_type) =>
    allFindings(from, { ...filter, query: { ...filter.query, finding_type } }, options),
  );
}

/** Unset if dependency findings are left out, or are optional and the credential may not read them. */
export async function readDependencies(
  api: Api,
  dependencies: Dependencies,
  read: Read,
): Promise<Finding[] | undefined> {
  if (dependencies === "left out") return undefined;
  if (dependencies === "if allowed") return read(api.quietly, "dependency").catch(ignoring(Exit.denied));
  return read(api, "dependency").catch((error: unknown) => {
    if (!failedWith(error, Exit.denied) || error.details.requiredScope === "vulnerabilities:read")
      throw error;
    throw error.with({
      message: `${error.message}. --no-include-dependencies leaves dependency findings out`,
    });
  });
}
