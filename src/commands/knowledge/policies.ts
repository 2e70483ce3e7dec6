import type { Members } from "../../cli/group.ts";
import { moreFields } from "../../cli/resource/fields.ts";
import { POLICY_FIELDS, policies } from "../../domain/knowledge/resources.ts";
import { reflects } from "../../http/read-back.ts";
import { asRecord } from "../../input/json.ts";

export default {
  list: policies.list(),

  set: policies.create({
    summary: "Add a policy, or replace the one that has its key",
    requires: ["admin", "unrestricted"],
    fields: {
      ...POLICY_FIELDS,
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
