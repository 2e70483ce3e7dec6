import * as flag from "../../../cli/flags.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { ASSET_NAMES } from "../targets.ts";

export const domains = resource({
  noun: "domain",
  routes: "domains",
  name: "domain",
  isKnownByName: true,
  ...ASSET_NAMES,
  example: "admin.acme.example",
  derive: ({ verified }) =>
    verified === undefined ? {} : { state: verified === true ? "verified" : "unverified" },
  hidden: ["verified"],
  columns: [
    ["State", "state", "state"],
    ["Domain", "domain", "id"],
    ["Type", "asset_type"],
    ["Business unit", "business_unit"],
    ["Tags", "tags"],
    ["Last scan", "last_scan_at", "time"],
  ],
});

/** `--domain`, for what belongs to one. */
export const domainFlag = flag.asked(domains.flag());
