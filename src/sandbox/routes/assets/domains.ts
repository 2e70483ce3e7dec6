import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import type { Routes } from "../../http/call.ts";
import { bodyOf, filled } from "../../http/requests.ts";
import type { Domain } from "../../model.ts";
import { addDomain } from "../../simulation/records.ts";
import { admit, CONTEXT, domainOf, LABELS } from "./assets.ts";

export const AssetType = v.picklist(["web_app", "api", "attack_surface"]);
const NewDomain = v.object({ domain: filled, asset_type: AssetType, ...LABELS, ...CONTEXT });
const AutoVerify = v.object({ provider: v.picklist(["vercel", "cloudflare"]) });

/** The ways to prove that a domain is one's own. */
function proofsFor({ id, domain }: Domain): object {
  const value = `pentest-verification=${id.replace("dom_", "")}`;
  return {
    dns: { type: "TXT", name: `_pentest-verification.${domain}`, value },
    file: { url: `https://${domain}/.well-known/pentest-verify.txt`, content: value },
    meta_tag: `<meta name="pentest-verification" content="${value}">`,
  };
}

export const domainRoutes: Routes = (api, platform) => {
  const write = needs("assets:write");
  const answer = (domain: Domain): object => ({
    ...(platform.has("strict-domains") ? { domain } : domain),
    status: domain.verified ? "verified" : "pending_verification",
    reachable: true,
    verification: proofsFor(domain),
  });

  api.post("/domains", write, async (call) => {
    const body = await bodyOf(call, NewDomain);
    admit(call, body.domain, body.business_unit);
    return call.json(answer(addDomain(call.var.workspace, { ...body, verified: false })), 201);
  });

  api.post("/domains/:id/verify", write, (call) => {
    const domain = domainOf(call);
    domain.verified ||= !domain.domain.includes("unproven");
    return call.json(answer(domain));
  });

  api.post("/domains/:id/auto-verify", write, async (call) => {
    const domain = domainOf(call);
    const { provider } = await bodyOf(call, AutoVerify);
    domain.verified = true;
    return call.json({ ...answer(domain), provider });
  });
};
