import * as flag from "../../../cli/flags.ts";
import { sentAs } from "../../../cli/resource/fields.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { usageError } from "../../../errors.ts";
import { domainName } from "../../../input/asset-names.ts";
import { newAssetName } from "../flags/fields.ts";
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

export const NEW_DOMAIN_FIELDS = {
  name: sentAs(
    "domain",
    newAssetName("domain", "The host's name, such as shop.example.com", (typed) => {
      const host = domainName(typed);
      if (/[/?#]/.test(host)) throw usageError("a domain is a host's name alone, without a path or a query");
      return host;
    }),
  ),
  type: sentAs(
    "asset_type",
    flag.withDefault(
      flag.choice("type", "What the domain serves", ["web_app", "api", "attack_surface"]),
      "web_app",
    ),
  ),
  context: flag.text("text", "What the agents should know about this domain"),
};
