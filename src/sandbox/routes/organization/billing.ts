import { every } from "hono/combine";
import * as v from "valibot";
import { asAdmin, needs, onInstall, unrestricted } from "../../access/guards.ts";
import type { Routes } from "../../http/call.ts";
import { isWithin } from "../../http/filters.ts";
import { bodyOf, count, link, positive } from "../../http/requests.ts";
import { perWorkspace } from "../../store.ts";
import { chatBalance } from "../chat/store.ts";
import { membersOf } from "./members.ts";

/** A product's id starts with its vendor's name, and the sandbox stands for any vendor. */
const Checkout = v.object({
  product: v.pipe(
    v.string(),
    v.regex(/^[a-z]+_(cloud|startup|top_up)$/, "must be VENDOR_cloud, VENDOR_startup or VENDOR_top_up"),
  ),
  success_url: v.optional(link),
});

const AutoTopUp = v.object({
  enabled: v.boolean(),
  topup_credits: positive,
  monthly_cap_credits: v.nullish(count),
  chat_cap_credits: v.nullish(count),
});

const autoTopUpOf = perWorkspace(
  (): v.InferOutput<typeof AutoTopUp> => ({
    enabled: false,
    topup_credits: 100,
    monthly_cap_credits: 500,
    chat_cap_credits: null,
  }),
);

export const billingRoutes: Routes = (api, platform) => {
  const read = every(onInstall("hosted"), needs("billing:read"));
  const write = every(onInstall("hosted"), needs("billing:write"), asAdmin);

  api.get("/billing/credits", read, (call) => {
    const { workspace } = call.var;
    return call.json({ balance: workspace.credits, chat_balance: chatBalance(workspace) });
  });

  api.get("/billing/scan-limit", read, (call) => {
    const { scans, plan, credits } = call.var.workspace;
    const period_start = `${platform.iso().slice(0, 7)}-01T00:00:00.000Z`;
    const scans_used = scans.filter(
      ({ status, created_at, meta }) =>
        status !== "failed" && meta.kind !== "retest" && isWithin(created_at, period_start, undefined),
    ).length;
    // Only credits limit a sandbox's scans, so the quota is what they allow.
    const scan_limit = plan === "enterprise" ? null : scans_used + credits;
    return call.json({ scan_limit, scans_used, period: "month", period_start });
  });

  api.post("/billing/checkout", write, async (call) => {
    const { product } = await bodyOf(call, Checkout);
    return call.json({ checkout_url: `${platform.url}/checkout/${product}` });
  });

  api.post("/billing/portal", write, (call) => call.json({ portal_url: `${platform.url}/billing/portal` }));

  api.get("/billing/auto-topup", read, asAdmin, unrestricted, (call) => call.json(autoTopUpOf(call)));
  api.put("/billing/auto-topup", write, async (call) =>
    call.json(Object.assign(autoTopUpOf(call), await bodyOf(call, AutoTopUp))),
  );

  const expires_at = platform.inDays(200);

  api.get("/license", needs("license:read"), (call) => {
    const { workspace } = call.var;
    const usage = { seats: membersOf(workspace).length, scans: workspace.scans.length };
    return call.json(
      workspace.plan === "enterprise"
        ? { state: "valid", expires_at, limits: { seats: 50, scans: 1000 }, usage }
        : { state: "unlicensed", expires_at: null, limits: null, usage },
    );
  });
};
