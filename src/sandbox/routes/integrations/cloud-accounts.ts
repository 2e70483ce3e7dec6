import * as v from "valibot";
import { asAdmin, needs, unrestricted } from "../../access/guards.ts";
import type { Routes } from "../../http/call.ts";
import { contains, hasAll } from "../../http/filters.ts";
import { byPage } from "../../http/paging.ts";
import { digits, optionalText, queryOf, whole } from "../../http/requests.ts";
import { records, remove } from "../../store.ts";

const accountsOf = records(({ platform }) => [
  {
    id: "cloud_1",
    provider: "supabase",
    name: "Acme production",
    status: "connected",
    created_at: platform.daysAgo(30),
  },
]);

const azureRepositoriesOf = records(() =>
  ["billing", "warehouse", "mobile-app"].map((name, index) => ({
    id: `azure_${index + 1}`,
    full_name: `dev.azure.com/acme/platform/${name}`,
    default_branch: "main",
    installation_id: 4343,
  })),
);

const AZURE_QUERY = {
  page: whole(1),
  per_page: whole(30, 100),
  search: optionalText,
  installation_id: v.optional(digits(0)),
};

export const cloudAccountRoutes: Routes = (api) => {
  const read = needs("integrations:read");

  api.get("/integrations/cloud", read, (call) => call.json({ connections: accountsOf(call) }));

  api.delete("/integrations/cloud/:id", needs("integrations:write"), asAdmin, unrestricted, (call) => {
    const accounts = accountsOf(call);
    const account = accounts.find(({ id }) => id === call.req.param("id"));
    if (account) remove(accounts, account);
    return call.body(null, 204);
  });

  api.get("/integrations/azure_repos/repositories", read, asAdmin, (call) => {
    const { page, per_page, search, ...exact } = queryOf(call, AZURE_QUERY);
    const matches = azureRepositoriesOf(call).filter(
      (repository) => hasAll(repository, exact) && contains(repository.full_name, search),
    );
    return call.json({
      repositories: byPage(matches, page, per_page),
      page,
      per_page,
      total_count: matches.length,
    });
  });
};
