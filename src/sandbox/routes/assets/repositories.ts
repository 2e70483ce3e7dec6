import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { contains } from "../../http/filters.ts";
import { byPage } from "../../http/paging.ts";
import { bodyOf, filled, optionalText, positive, queryOf, valid, whole } from "../../http/requests.ts";
import { BRANCHES, DEFAULT_BRANCH, PULL_REQUESTS, pullRequestUrl } from "../../samples/pull-requests.ts";
import { addRepository } from "../../simulation/records.ts";
import { admit, LABELS, repositoryOf } from "./assets.ts";

const NewRepository = v.object({
  full_name: filled,
  provider: v.optional(filled),
  ...LABELS,
  installation_id: v.optional(positive),
});
const Wrapper = v.object({ repositories: v.array(v.unknown()), full_name: v.optional(v.never()) });
const BRANCH_QUERY = { search: optionalText, page: whole(1), per_page: whole(30, 100) };

export const repositoryRoutes: Routes = (api) => {
  api.post("/repositories", needs("assets:write"), async (call) => {
    const body = await bodyOf(call, v.unknown());
    if (v.is(Wrapper, body)) refuse(400, "Send one repository, or a bare array of them");
    const wanted = Array.isArray(body)
      ? valid(v.pipe(v.array(NewRepository), v.nonEmpty()), body)
      : [valid(NewRepository, body)];
    for (const { full_name, business_unit } of wanted) admit(call, full_name, business_unit);
    if (new Set(wanted.map(({ full_name }) => full_name)).size < wanted.length) {
      refuse(422, "A repository is named twice");
    }
    const added = wanted.map((fields) => addRepository(call.var.workspace, fields));
    const repositories = added.map(({ id, full_name }) => ({ id, full_name }));
    return call.json({ ...(!Array.isArray(body) && added[0]), repositories }, 201);
  });

  api.get("/repositories/:id/branches", needs("assets:read"), (call) => {
    repositoryOf(call);
    const { search, page, per_page } = queryOf(call, BRANCH_QUERY);
    const names = BRANCHES.filter((name) => contains(name, search));
    const branches = byPage(names, page, per_page).map((name) => ({
      name,
      is_default: name === DEFAULT_BRANCH,
    }));
    return call.json({ branches, page, per_page, has_more: page * per_page < names.length });
  });

  api.get("/repositories/:id/pull-requests", needs("assets:read"), (call) => {
    const { full_name } = repositoryOf(call);
    const pull_requests = PULL_REQUESTS.filter(({ number, title }) =>
      contains(`${number}\n${title}`, call.req.query("search")),
    ).map((one) => ({ ...one, url: pullRequestUrl(full_name, one.number) }));
    return call.json({ pull_requests });
  });
};
