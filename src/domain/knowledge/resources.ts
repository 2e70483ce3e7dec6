import * as flag from "../../cli/flags.ts";
import { onOrOff, sentAs } from "../../cli/resource/fields.ts";
import { resource } from "../../cli/resource/verbs.ts";

export const policies = resource({
  noun: "policy",
  plural: "policies",
  group: "knowledge policies",
  routes: "policies",
  idField: "policy_key",
  name: "policy_key",
  idsHoldSlashes: true,
  example: "no-production-writes",
  columns: [
    ["Key", "policy_key", "id"],
    ["Rule", "policy_value"],
    ["Active", "is_active"],
    ["Type", "policy_type"],
    ["Changed", "updated_at", "time"],
  ],
});

export const POLICY_FIELDS = {
  key: sentAs("policy_key", flag.asked(flag.argument(flag.id("key", "A short name for the policy")))),
  rule: sentAs(
    "policy_value",
    flag.asked(flag.argument(flag.text("rule", "The rule that the agents must follow"))),
  ),
  type: sentAs("policy_type", flag.id("type", "The policy's type; constraint if left out")),
  active: { ...onOrOff("is_active", "Whether the policy is in force"), alias: "enabled" },
};
