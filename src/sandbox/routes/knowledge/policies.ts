import { every } from "hono/combine";
import * as v from "valibot";
import { asAdmin, needs, unrestricted } from "../../access/guards.ts";
import { type Call, found, type Routes } from "../../http/call.ts";
import { anyObject, bodyOf, filled } from "../../http/requests.ts";
import { deleted, records } from "../../store.ts";

const Written = v.object({
  policy_key: filled,
  policy_value: filled,
  policy_type: v.optional(filled, "constraint"),
  is_active: v.optional(v.boolean(), true),
  metadata: v.optional(anyObject, {}),
});

type Policy = v.InferOutput<typeof Written> & { id: string; created_at: string; updated_at: string };

export const policiesOf = records<Policy>(({ platform }) => [
  {
    id: "policy_1",
    policy_key: "no-production-writes",
    policy_value: "Never change or delete data in production.",
    policy_type: "constraint",
    is_active: true,
    metadata: {},
    created_at: platform.daysAgo(40),
    updated_at: platform.daysAgo(40),
  },
]);

export const policyRoutes: Routes = (api, platform) => {
  const write = every(needs("knowledge:write"), asAdmin, unrestricted);
  const withKey = (call: Call, key: string | undefined): Policy | undefined =>
    policiesOf(call).find(({ policy_key }) => policy_key === key);

  api.get("/knowledge/policies", needs("knowledge:read"), (call) =>
    call.json({ policies: policiesOf(call) }),
  );

  api.post("/knowledge/policies", write, async (call) => {
    const fields = { ...(await bodyOf(call, Written)), updated_at: platform.iso() };
    const earlier = withKey(call, fields.policy_key);
    if (earlier) return call.json({ policy: Object.assign(earlier, fields) });
    const policy = { id: platform.id("policy"), ...fields, created_at: platform.iso() };
    policiesOf(call).push(policy);
    return call.json({ policy }, 201);
  });

  api.delete("/knowledge/policies/:key", write, (call) =>
    deleted(policiesOf(call), found(withKey(call, call.req.param("key")), "Policy")),
  );
};
