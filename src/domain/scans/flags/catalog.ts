import { listScans, type Scan } from "../../../api/scans.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import { recordArgument } from "../../../cli/steps/choosing.ts";
import { usageError } from "../../../errors.ts";
import { parseReference } from "../../../input/reference.ts";

export const scans: Catalog<Scan> = {
  noun: "scan",
  link: "scan",
  listedBy: "pentestctl scans list",
  operations: ["scans.list"],
  list: (api, limit) => listScans(api, { limit }),
  describe: ({ status, title }) => [status, title],
};

export const isLatest = (typed: string | undefined): boolean => typed?.toLowerCase() === "latest";

/** For the commands that read a scan. */
export const scansOrLatest: Catalog<Scan> = {
  ...scans,
  async find(api, typed, context) {
    if (!isLatest(typed)) return { id: parseReference(typed, "scan") };
    const { findLatest } = await import("./filter.ts");
    return { id: (await findLatest(context, api, [])).id };
  },
};

export const scanOrLatest = recordArgument(
  scansOrLatest,
  "The scan's id or link, or `latest` for the newest scan in the workspace",
);

const BY_ID = recordArgument(scans, "The scan, by id or link");

/** For the commands that act on a scan: the newest may be one that somebody else has just started. */
export const scanId: typeof BY_ID = {
  ...BY_ID,
  parse(...args) {
    const typed = BY_ID.parse(...args);
    if (!isLatest(typed)) return typed;
    throw usageError("latest is only for commands that read a scan; give its id", "pentestctl scans list");
  },
};
