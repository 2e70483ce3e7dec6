import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { optionalBodyOf, optionalText, queryOf, whole } from "../../http/requests.ts";
import { named } from "../../store.ts";
import { domainOf } from "../assets/assets.ts";
import { OF_DOMAIN, testUserOf } from "./test-users.ts";

export const inboxRoutes: Routes = (api, platform) => {
  const read = needs("test_users:read");

  api.post(`${OF_DOMAIN}/provision-inbox`, needs("test_users:write"), async (call) => {
    domainOf(call);
    const { label = null } = await optionalBodyOf(call, v.object({ label: optionalText }));
    return call.json({ address: `inbox-${platform.count("inbox")}@inbox.sandbox.example`, label }, 201);
  });

  api.get(`${OF_DOMAIN}/:user/inbox`, read, (call) => {
    const { mfa_email, meta } = testUserOf(call);
    const { limit } = queryOf(call, { limit: whole(25, 100) });
    if (!mfa_email) refuse(409, "This test user has no inbox");
    const latest = meta.mails.slice(-limit).reverse();
    const messages = latest.map(({ text, ...mail }) => ({ ...mail, preview: text.split("\n")[0] }));
    return call.json({ address: mfa_email, messages });
  });

  api.get(`${OF_DOMAIN}/:user/inbox/:mail`, read, (call) =>
    call.json(named(call, testUserOf(call).meta.mails, "Message", "mail")),
  );
};
