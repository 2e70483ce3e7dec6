import { listScans, type Scan } from "../../../api/scans.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import { recordArgument } from "../../../cli/steps/choosing.ts";

export const scans: Catalog<Scan> = {
  noun: "scan",
  link: "scan",
  listedBy: "pentestctl scans list",
  operations: ["GET /scans"],
  list: (api, limit) => listScans(api, { limit }),
  describe: ({ status, title }) => [status, title],
};

export const scanId = recordArgument(scans, "The scan, by id or link");
