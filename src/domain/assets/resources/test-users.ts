import * as flag from "../../../cli/flags.ts";
import type { ColumnSpec } from "../../../cli/resource/columns.ts";
import type { ResourceSpec } from "../../../cli/resource/spec.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { recordFlag } from "../../../cli/steps/choosing.ts";
import { connectors } from "./connectors.ts";
import { domainFlag } from "./domains.ts";

const TEST_USER = {
  noun: "test user",
  name: "label",
} satisfies Partial<ResourceSpec>;

const TEST_USER_COLUMNS: ColumnSpec[] = [
  ["Label", "label"],
  ["User name", "username"],
  ["Login", "auth_check.status", "state"],
  ["Second factor", "mfa_method"],
  ["Login page", "login_url", "url"],
  ["Changed", "updated_at", "time"],
];

export const testUsers = resource({
  ...TEST_USER,
  routes: "testUsers",
  within: { key: "domain", flag: domainFlag, example: "shop.acme.example" },
  example: "Shopper",
  columns: TEST_USER_COLUMNS,
});

export const networkUsers = resource({
  ...TEST_USER,
  group: "connectors test-users",
  routes: "networkUsers",
  within: {
    key: "connector",
    flag: flag.asked(
      recordFlag(
        { ...connectors.catalog, isName: (typed) => typed !== "direct" },
        "The connector, by id or name; on a self-hosted install, direct is its own network",
      ),
    ),
    example: "Office VPN",
  },
  example: "Operator",
});
