import { every } from "hono/combine";
import * as v from "valibot";
import { asAdmin, needs } from "../../access/guards.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, count, digits, filled, link, queryOf, valid } from "../../http/requests.ts";
import { INSTALLATION_ID } from "../../simulation/records.ts";
import { firstOf, records, remove } from "../../store.ts";

type Integration = ReturnType<typeof newIntegration>;

const SOURCE_CONTROL = ["github", "gitlab", "bitbucket", "azure_repos"];

const LOGIN = { access_token: filled, installation_id: v.optional(count) };
const LOGINS = {
  gitlab: v.object({ ...LOGIN, instance_url: v.optional(link, "https://gitlab.com") }),
  bitbucket: v.object({ ...LOGIN, account_email: v.optional(v.pipe(v.string(), v.rfcEmail())) }),
};

function newIntegration(id: string, provider: string, installation_id: number | null, connected_at: string) {
  const account = { account_login: "acme", account_email: null, instance_url: null };
  const repository_selection = SOURCE_CONTROL.includes(provider) ? "all" : null;
  return { id, provider, installation_id, ...account, repository_selection, connected_at };
}

export const integrationsOf = records(({ platform }) => [
  newIntegration("integration_1", "github", INSTALLATION_ID, platform.daysAgo(120)),
  newIntegration("integration_2", "slack", null, platform.daysAgo(80)),
]);

export function providerOf<const T extends string[]>(call: Call, ...providers: T): T[number] {
  return valid(v.object({ provider: v.picklist(providers) }), call.req.param(), 400).provider;
}

export const integrationRoutes: Routes = (api, platform) => {
  const write = every(needs("integrations:write"), asAdmin);
  const installed = (call: Call, provider: string, id: number | null): Integration =>
    firstOf(
      integrationsOf(call),
      "Integration",
      (one) => one.provider === provider && one.installation_id === id,
    );

  api.get("/integrations", needs("integrations:read"), (call) => {
    const merge_accounts = call.var.workspace.providers.map((provider) => ({
      id: `merge_${provider}`,
      provider,
      status: "linked",
      default_collection_name: "Security",
    }));
    return call.json({ integrations: integrationsOf(call), merge_accounts, bitbucket_oauth_enabled: false });
  });

  api.delete("/integrations/:provider", write, (call) => {
    const provider = providerOf(call, "jira", "linear", "slack", ...SOURCE_CONTROL);
    const { installation_id = null } = queryOf(call, { installation_id: v.optional(digits(0)) });
    const needsId = SOURCE_CONTROL.includes(provider);
    if (needsId !== (installation_id !== null)) {
      refuse(400, `${provider} ${needsId ? "needs an" : "takes no"} installation_id`);
    }
    const { providers } = call.var.workspace;
    if (providers.some((tracker) => tracker === provider)) remove<string>(providers, provider);
    else remove(integrationsOf(call), installed(call, provider, installation_id));
    return call.json({ success: true });
  });

  api.post("/integrations/:provider/install-url", write, (call) =>
    call.json({ url: `${platform.url}/install/${providerOf(call, "github", "slack")}` }),
  );

  for (const [provider, Login] of Object.entries(LOGINS)) {
    /** Checks the provider's token, which is never stored. */
    const tried = async (call: Call) => {
      const { access_token, installation_id: id, ...account } = await bodyOf(call, Login);
      if (access_token.includes("invalid")) refuse(400, `${provider} did not accept the token`);
      return { account, earlier: id === undefined ? undefined : installed(call, provider, id) };
    };

    api.post(`/integrations/${provider}/validate`, write, async (call) =>
      call.json({ valid: true, account_login: "acme", ...(await tried(call)).account }),
    );

    api.post(`/integrations/${provider}/connect`, write, async (call) => {
      const { account, earlier } = await tried(call);
      if (earlier) return call.json({ integration: Object.assign(earlier, account) });
      const number = 5000 + platform.count("installation");
      const integration = newIntegration(platform.id("integration"), provider, number, platform.iso());
      integrationsOf(call).push(integration);
      return call.json({ integration: Object.assign(integration, account) }, 201);
    });
  }
};
