import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { moreFields, onOrOff, sentAs } from "../../cli/resource/fields.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { reflects } from "../../http/read-back.ts";
import { asRecord } from "../../input/json.ts";

const policies = resource({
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

export default {
  list: policies.list(),

  set: policies.create({
    summary: "Add a policy, or replace the one that has its key",
    requires: ["admin", "unrestricted"],
    fields: {
      key: sentAs("policy_key", flag.asked(flag.argument(flag.id("key", "A short name for the policy")))),
      rule: sentAs(
        "policy_value",
        flag.asked(flag.argument(flag.text("rule", "The rule that the agents must follow"))),
      ),
      type: sentAs("policy_type", flag.id("type", "The policy's type; constraint if left out")),
      active: { ...onOrOff("is_active", "Whether the policy is in force"), alias: "enabled" },
      input: moreFields("metadata"),
    },
    proof: ({ values }) => ({
      read: async (api) => (await policies.find(api, [String(values.policy_key)])) ?? {},
      shows: (policy) => reflects(asRecord(policy), values),
    }),
    done: ({ values }) => `Set the policy ${values.policy_key}`,
    examples: ["pentestctl knowledge policies set no-mail 'Never send mail to real customers'"],
  }),

  delete: policies.delete({ requires: ["admin", "unrestricted"] }),
} satisfies Members;
