import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { fromBufferPromise } from "yauzl";
import { ALL_SCOPES } from "../../src/sandbox/access/scopes.ts";
import { column, served } from "./http.ts";

/** Adds the user's own token. */
async function areas(options) {
  const world = await served(options);
  return { ...world, user: world.sandbox.issue("personal", ALL_SCOPES) };
}

async function zipNames(answer) {
  const zip = await fromBufferPromise(Buffer.from(await answer.arrayBuffer()));
  const names = [];
  for await (const { fileName } of zip.eachEntry()) names.push(fileName);
  return names;
}

const READS = `/organization /settings/notifications /organization/members /organization/invitations /audit
  /connectors /connectors/connector_1 /connectors/connector_1/status /knowledge /knowledge/policies /knowledge/repos
  /knowledge/repos/acme%2Fstorefront/entries /knowledge/sources /knowledge/sources/source_1/documents /integrations
  /integrations/slack/settings /integrations/jira/preview /integrations/jira/priorities /integrations/linear/users
  /integrations/azure_repos/repositories /integrations/cloud /chat /chat/usage?chat_id=chat_1 /chat/chat_1
  /chat/chat_1/messages /chat/chat_1/approvals/approval_1 /chat/chat_1/credentials /chat/chat_1/files
  /chat/chat_1/findings /chat/chat_1/findings/chatvuln_1 /analytics/overview /analytics/stats /analytics/scan-frequency
  /license /billing/credits /billing/scan-limit /billing/auto-topup /asset-discovery /asset-discovery/runs/run_1
  /asset-discovery/assets /asset-discovery/schedule /containers/summary /containers/images /containers/images/image_1
  /containers/images/image_1/components /containers/images/image_1/findings /containers/images/image_1/sbom?format=spdx
  /containers/images/image_1/scans /containers/registries /containers/registries/ecr-setup
  /containers/registries/registry_1 /containers/registries/registry_1/webhook /run-logs /run-logs/chat/chat_1
  /llm-requests /llm-costs /llm-costs/runs/chat/chat_1 /llm-settings`.split(/\s+/);

test("every read answers, needs a scope, and adds no finding", async () => {
  const { sandbox, acme, status, get } = await areas();
  const bare = sandbox.issue("service", []);
  for (const path of READS) {
    expect(await status(`GET ${path}`), path).toBe(200);
    expect((await get(path, bare)).code, path).toBe("insufficient_scope");
  }
  expect(acme.findings.size).toBe(11);
});

test.each([
  [{ plan: "pro" }, "user", 403, "/audit /connectors /containers/images /containers/registries"],
  [{ role: "analyst" }, "user", 403, "/billing/auto-topup /connectors/connector_1?include_command=true"],
  [{}, "business_unit", 403, "/analytics/stats /knowledge/sources /llm-costs /billing/auto-topup"],
  [{}, "business_unit", 404, "/chat/chat_1 /knowledge/repos/acme%2Fstorefront/entries"],
  [{ quirks: ["hosted"] }, "user", 404, "/run-logs /metrics /llm-requests /llm-settings"],
  [{ quirks: ["self-hosted"] }, "user", 404, "/billing/credits /chat/usage"],
  [{}, "user", 422, "/audit?limit=1001 /search?kinds=x /analytics/scan-frequency?tz=x /llm-costs?range=1d"],
])("with %j, the token %s gets a %i", async (options, who, code, paths) => {
  const { status, tokens, user } = await areas(options);
  for (const path of paths.split(" ")) {
    expect(await status(`GET ${path}`, undefined, { ...tokens, user }[who]), path).toBe(code);
  }
});

test("the audit log pages, and an export is whole only with all=true", async () => {
  const { get, raw } = await areas();
  const { data, pagination } = await get("/audit?page=3");
  expect([data.length, pagination]).toEqual([20, { page: 3, limit: 50, total: 120, total_pages: 3 }]);
  expect((await get("/audit?date_from=2026-02-27&date_to=2026-02-27")).data).toHaveLength(2);
  const file = async (query) => (await raw(`/audit?${query}`)).text();
  expect(parse(await file("format=csv"), { columns: true })).toHaveLength(50);
  expect(parse(await file("format=csv&all=true"), { columns: true })).toHaveLength(120);
  expect(
    (await file("format=splunk&all=true"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toHaveLength(120);
  expect((await raw("/audit?format=ndjson")).headers.get("transfer-encoding")).toBe("chunked");
});

test("each write that succeeds is logged, without its secrets", async () => {
  const { sandbox, start, update, id, call, get, user } = await areas();
  const scan = (await start()).json.scan_id;
  await call(`POST /scans/${scan}/cancel`);
  await update(1, { status: "fixed" });
  await update(1, { status: "wrong" });
  await call("POST /nowhere");
  const connector = (await call("POST /connectors", { body: { name: "Lab" } })).json;
  await call("DELETE /containers/images/image_1");
  await call("DELETE /organization/members/member_3", { token: user });
  const { data, pagination } = await get("/audit?limit=6");
  expect(pagination.total).toBe(126);
  expect(data.map(({ action, resource_id }) => `${action} ${resource_id}`)).toEqual([
    "member.deleted member_3",
    "image.deleted image_1",
    `connector.created ${connector.id}`,
    `vulnerability.updated ${id(1)}`,
    `scan.cancelled ${scan}`,
    `scan.created ${scan}`,
  ]);
  expect([data[0].actor_email, data[1].actor_id]).toEqual(["you@sandbox.example", sandbox.tokens.admin.id]);
  expect(connector.docker_command).toMatch(/connkey_\w{48}/);
  expect(JSON.stringify([data, await get("/connectors")])).not.toContain("connkey_");
});

test("a sign-in is logged once it has made a token", async () => {
  const { sandbox, call, get } = await areas();
  const { device_code } = (await call("POST /cli/login")).json;
  sandbox.platform.deviceRequests.get(device_code).state = "approved";
  const body = { device_code, client_instance_id: crypto.randomUUID(), device_name: "laptop" };
  const { token_id } = (await call("POST /cli/login/poll", { body })).json;
  expect(await get("/audit?limit=1")).toMatchObject({
    data: [{ action: "session.created", resource_id: token_id }],
    pagination: { total: 121 },
  });
});

test("whoever is invited becomes a member, and can be removed", async () => {
  const { sandbox, status, get } = await areas();
  const invite = (email) => status("POST /organization/members", { email });
  const invited = async () => column((await get("/organization/invitations")).invitations, "email");
  expect(await invite("kim@acme.example")).toBe(201);
  expect([await invite("Kim@acme.example"), await invite("lee@acme.example"), await invite("kim")]).toEqual([
    409, 409, 422,
  ]);
  expect(await invited()).toEqual(["sam@acme.example", "kim@acme.example"]);
  await fetch(`${sandbox.url}/sandbox/invitations/accept`, { method: "POST" });
  expect(await invited()).toEqual([]);
  const kim = (await get("/organization/members")).members.at(-1);
  expect(kim).toMatchObject({ email: "kim@acme.example", role: "analyst" });
  expect(await status(`DELETE /organization/members/${kim.userId}`)).toBe(404);
  expect(await status(`DELETE /organization/members/${kim.id}`)).toBe(200);
  expect((await get("/organization/members")).members).toHaveLength(5);
});

test("an update replaces a member's limits, and the last admin stays one", async () => {
  const { acme, call, status, user } = await areas();
  const change = (number, body, token) => status(`PATCH /organization/members/member_${number}`, body, token);
  expect(await change(2, { role: "viewer", scopes: ["payments"] })).toBe(422);
  expect(
    (await call("PATCH /organization/members/member_2", { body: { role: "viewer" } })).json.member.scopes,
  ).toEqual([]);
  expect([await change(1, { role: "analyst" }), acme.role]).toEqual([200, "analyst"]);
  expect(await change(1, { role: "admin" }, user)).toBe(403);
  expect([
    await change(4, { role: "viewer" }),
    await status("DELETE /organization/members/member_4"),
  ]).toEqual([409, 409]);
});

test("a person makes a workspace, which starts empty", async () => {
  const { sandbox, status, get, user } = await areas();
  expect(await status("POST /workspaces", { name: "Lab" })).toBe(403);
  expect(await status("POST /workspaces", { name: "Lab" }, user)).toBe(201);
  sandbox.platform.tokens.at(-1).meta.workspace = sandbox.platform.workspaces[2];
  expect((await get("/organization/members", user)).members).toMatchObject([{ role: "admin" }]);
  expect([(await get("/search", user)).groups, (await get("/billing/credits", user)).balance]).toEqual([
    [],
    1,
  ]);
  expect(await status("POST /asset-discovery", undefined, user)).toBe(422);
});

test("search puts exact matches first, and leaves out what the token cannot read", async () => {
  const { get, id, tokens } = await areas();
  const kinds = async (token) => column((await get("/search", token)).groups, "kind").join(" ");
  expect(await kinds()).toBe("findings scans domains repositories connectors chats schedules pr_reviews");
  expect(await kinds(tokens.personal)).toBe("findings scans domains repositories schedules");
  expect((await get("/search?q=1&kinds=findings&limit=1")).groups).toMatchObject([
    { items: [{ id: id(1) }] },
  ]);
  expect((await get("/search?q=CVE-2021", tokens.personal)).groups).toEqual([]);
});

test("search finds the schedules and reviews that their own lists show", async () => {
  const titles = async ({ get }, query, token) =>
    (await get(`/search?kinds=schedules,pr_reviews&${query}`, token)).groups.flatMap(({ items }) =>
      column(items, "title"),
    );
  const world = await areas();
  expect(await titles(world, "q=weekly")).toEqual(["Weekly shop pentest"]);
  expect(await titles(world, "q=41")).toEqual(["Import avatars from a URL"]);
  expect(await titles(world, "", world.tokens.business_unit)).toEqual([
    "Monthly payments review",
    "Correct the wording of receipts",
  ]);
  expect(await titles(await areas({ plan: "free" }), "q=weekly")).toEqual([]);
});

test("a policy is overwritten by its key, and a profile is merged", async () => {
  const { acme, status, get } = await areas();
  await status("POST /knowledge/policies", { policy_key: "no-production-writes", policy_value: "Never" });
  expect((await get("/knowledge/policies")).policies).toMatchObject([{ policy_value: "Never" }]);
  expect(await status("DELETE /knowledge/policies/policy_1")).toBe(404);
  await status(`PATCH /knowledge/repos/${acme.repositories[1].id}/profile`, { owner: "retail" });
  expect((await get("/knowledge/repos/acme%2Fstorefront/entries")).profile).toMatchObject({
    language: "TypeScript",
    owner: "retail",
  });
  await status("POST /knowledge", { title: "New", content: "Text" });
  await status("PATCH /knowledge/doc_1", { content: "Other text" });
  expect(await get("/knowledge?search=text&limit=1")).toMatchObject({ docs: [{ title: "New" }], total: 2 });
});

test.each([
  ["/knowledge/sources/source_1/documents?", "documents", "nextCursor", "cursor", [25, 5]],
  ["/containers/registries/registry_1/repositories?", "repositories", "next_cursor", "cursor", [50, 10]],
  [
    "/containers/registries/registry_1/versions?name=acme/shop",
    "versions",
    "next_cursor",
    "cursor",
    [50, 10],
  ],
  ["/llm-requests?run_type=scan", "requests", "next_before", "before", [50, 50, 20]],
])("%s has more than one page", async (path, key, next, parameter, sizes) => {
  const { get, status } = await areas();
  const pages = [await get(path)];
  while (pages.at(-1)[next]) pages.push(await get(`${path}&${parameter}=${pages.at(-1)[next]}`));
  expect(pages.map((page) => page[key].length)).toEqual(sizes);
  expect(await status(`GET ${path}&${parameter}=wrong`)).toBe(400);
});

test("providers are connected, set up and disconnected", async () => {
  const { acme, status, call, get, id } = await areas();
  expect(await status("POST /integrations/gitlab/validate", { access_token: "invalid" })).toBe(400);
  expect(await status("POST /integrations/gitlab/connect", { access_token: "glpat" })).toBe(201);
  expect((await call("POST /integrations/jira/test-ticket")).json.remote_ticket_id).toMatch(/^SEC-/);
  expect(await status("PATCH /integrations/jira/settings", { slack_notify_scan_started: true })).toBe(422);
  await status("PATCH /integrations/jira/settings", { group_by_pentest: false });
  expect(acme.groupsByPentest).toBe(false);
  const statuses = [];
  for (const what of ["github", "jira?installation_id=1", "github?installation_id=4242", "jira", "jira"]) {
    statuses.push(await status(`DELETE /integrations/${what}`));
  }
  expect(statuses).toEqual([400, 400, 200, 200, 404]);
  const { integrations, merge_accounts } = await get("/integrations");
  expect(column([...integrations, ...merge_accounts], "provider")).toEqual(["slack", "gitlab", "linear"]);
  expect(await status(`GET /vulnerabilities/${id(1)}/preview?provider=jira`)).toBe(400);
});

test("links lead to pages of the sandbox", async () => {
  const { call } = await areas();
  for (const path of [
    "billing/checkout",
    "billing/portal",
    "integrations/slack/install-url",
    "chat/chat_1/share",
  ]) {
    const { json } = await call(`POST /${path}`, { body: { product: "vendor_top_up" } });
    expect((await fetch(Object.values(json)[0])).status, path).toBe(200);
  }
});

test("an automatic top-up keeps a cap that is left out, and drops one that is null", async () => {
  const { call } = await areas();
  const capAfter = async (more) =>
    (await call("PUT /billing/auto-topup", { body: { enabled: true, topup_credits: 5, ...more } })).json
      .monthly_cap_credits;
  expect([await capAfter(), await capAfter({ monthly_cap_credits: null })]).toEqual([500, null]);
});

test("a chat replies after a second, unless it is stopped", async () => {
  const { status, get, clock } = await areas();
  const state = async () => [
    (await get("/chat/chat_1")).chat.status,
    (await get("/chat/chat_1/messages")).messages.length,
  ];
  await status("POST /chat/chat_1/message", { message: "And the reset form?" });
  expect(await state()).toEqual(["running", 3]);
  clock.advance(1000);
  expect(await state()).toEqual(["active", 4]);
  await status("POST /chat/chat_1/message", { message: "More" });
  await status("POST /chat/chat_1/message", { stop_agent: true });
  clock.advance(1000);
  expect(await state()).toEqual(["active", 5]);
  expect(await status("POST /chat/chat_1/message", {})).toBe(422);
});

test("a chat keeps the files of a form, and no password", async () => {
  const { acme, raw, call } = await areas();
  const body = new FormData();
  body.set("message", "17");
  body.set("domain_ids", JSON.stringify([acme.domains[0].id]));
  body.set("files", new Blob(["openapi: 3.1.0"]), "api.yaml");
  const { chat } = await (await raw("/chat", { method: "POST", body })).json();
  expect(chat).toMatchObject({ title: "17", status: "running", domain_ids: [acme.domains[0].id] });
  expect(await (await raw(`/chat/${chat.id}/files/download?path=api.yaml`)).text()).toBe("openapi: 3.1.0");
  expect(await zipNames(await raw(`/chat/${chat.id}/files/archive`))).toEqual(["api.yaml"]);
  const credentials = [{ username: "kim", password: "hunter2" }];
  const { json } = await call(`POST /chat/${chat.id}/credentials`, { body: { credentials } });
  expect(json.credentials).toEqual([{ username: "kim", test_user_id: null, scan_id: null }]);
});

test("a chat is offered, and takes, only the test users that the token sees", async () => {
  const { call, status, get, tokens } = await areas();
  const { chat } = (await call("POST /chat", { body: { message: "Hello" }, token: tokens.business_unit }))
    .json;
  const path = `/chat/${chat.id}/credentials`;
  await get("/networks/office/test-users");
  const offered = (await get(path)).available_test_users;
  expect(column(offered, "label")).toEqual(["Shopper", "Mail shopper", "Operator"]);
  expect((await get(path, tokens.business_unit)).available_test_users).toEqual([]);

  const [{ id }] = offered;
  const give = (test_user_ids, token) => status(`POST ${path}`, { test_user_ids }, token);
  expect([await give([id, "tuser_none"]), await give([id], tokens.business_unit), await give([id])]).toEqual([
    404, 404, 200,
  ]);
  expect(column((await get(path)).credentials, "test_user_id")).toEqual([id]);
});

test("a chat's finding is filed once", async () => {
  const { acme, call, get } = await areas();
  const file = async () => (await call("POST /chat/chat_1/findings/chatvuln_1/file")).json;
  const { vulnerability_id } = await file();
  expect((await get(`/vulnerabilities/${vulnerability_id}`)).target).toBe("shop.acme.example");
  expect([(await file()).duplicate_of, acme.findings.size]).toEqual([vulnerability_id, 12]);
});

test("discovery runs one at a time, and an import makes a domain", async () => {
  const { call, status, get, clock } = await areas();
  const { run } = (await call("POST /asset-discovery")).json;
  expect((await call("POST /asset-discovery")).json).toEqual({ run, reused: true });
  clock.advance(2000);
  expect((await get(`/asset-discovery/assets?run_id=${run.id}`)).total).toBe(2);
  const take = (id) => status(`POST /asset-discovery/assets/${id}/import`);
  expect([await take("found_1"), await take("found_2"), await take("found_1")]).toEqual([201, 201, 409]);
  expect(column((await get("/domains")).items.slice(2), "verified")).toEqual([true, false]);
  const schedule = (body) => status("PATCH /asset-discovery/schedule", body);
  expect([
    await schedule({ cron: "0 * * * *" }),
    await schedule({ cron: "x" }),
    await schedule({ timezone: "x" }),
  ]).toEqual([200, 422, 422]);
  expect((await get("/asset-discovery/schedule")).schedule.next_run_at).toBe("2026-03-01T13:00:00.000Z");
});

test("an image has one scan at a time, and goes with its registry", async () => {
  const { status, get, clock } = await areas();
  const scan = () => status("POST /containers/images/image_1/scans");
  expect([await scan(), await scan()]).toEqual([202, 409]);
  clock.advance(2000);
  expect(await scan()).toBe(202);
  await status("DELETE /containers/registries/registry_1");
  expect((await get("/containers/images")).images).toEqual([]);
});

test("every scan has a log and a cost", async () => {
  const { acme, get, raw } = await areas();
  const [{ id }] = acme.scans;
  const whole = await (await raw(`/run-logs/scan/${id}?format=raw`)).text();
  expect(await get(`/run-logs/scan/${id}?bytes=40`)).toMatchObject({
    content: whole.slice(-40),
    truncated: true,
  });
  expect((await get(`/llm-costs/runs/scan/${id}`)).usage.cost_usd).toBeGreaterThan(0);
  expect(await zipNames(await raw("/run-logs/diagnostics"))).toContain(`logs/${id}.log`);
  expect(await (await raw("/metrics")).text()).toContain('platform_runs{type="scan",status="completed"} 2');
});
