import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ZipFile } from "yazl";
import { contentsOf } from "../../src/sandbox/simulation/uploads.ts";
import { send } from "../support/servers.ts";
import { column, served } from "./http.ts";

async function journey(options) {
  const world = await served(options);
  const { call, clock } = world;
  return {
    ...world,
    post: async (path, body) => (await call(`POST ${path}`, { body })).json,
    /** Each status that something has in the next few seconds. */
    async course(path) {
      const seen = new Set();
      for (let tick = 0; tick < 12; tick++, clock.advance(300)) seen.add((await world.get(path)).status);
      return [...seen];
    },
  };
}

function zipOf(files) {
  const zip = new ZipFile();
  for (const [path, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), path);
  zip.end();
  return buffer(zip.outputStream);
}

const put = async ({ signed_url, token }, body) =>
  (await send(signed_url, { method: "PUT", headers: { authorization: `Bearer ${token}` }, body })).status;

test("from a new domain to its report", async () => {
  const { post, status, get, course, clock, raw } = await journey();
  const domain = await post("/domains", { domain: "new.acme.example", asset_type: "api" });
  expect(domain).toMatchObject({ domain: "new.acme.example", verified: false, verification: { dns: {} } });
  expect(column((await get("/domains?verified=false")).items, "id")).toEqual([domain.id]);
  const users = `/domains/${domain.id}/test-users`;
  const user = await post(users, { label: "Ann", username: "ann", password: "a wrong one" });
  const check = `${users}/${user.id}/verify`;
  expect([await get(check), await status(`POST ${check}`)]).toEqual([null, 409]);

  expect((await post(`/domains/${domain.id}/verify`)).verified).toBe(true);
  expect(await status(`POST ${check}`)).toBe(202);
  expect(await course(check)).toEqual(["pending", "running", "failed"]);
  expect((await get(users)).auth_checks[user.id].failure_code).toBe("invalid_credentials");
  await status(`PATCH ${users}/${user.id}`, { password: "hunter2" });
  expect([await status(`POST ${check}?force=true`), await status(`POST ${check}?force=1`)]).toEqual([
    200, 202,
  ]);
  expect((await course(check)).at(-1)).toBe("succeeded");
  expect(JSON.stringify(await get(users))).not.toContain("hunter2");

  const { scan_id } = await post("/scans", { domain_ids: [domain.id], test_user_ids: [user.id] });
  expect(await status(`GET /scans/${scan_id}/report`)).toBe(409);
  clock.advance(5000);
  expect(await (await raw(`/scans/${scan_id}/report`)).text()).toMatch(/^%PDF.*Orders of other.*%%EOF/s);
  const docx = await (await raw(`/scans/${scan_id}/report?type=docx`)).arrayBuffer();
  expect((await contentsOf(Buffer.from(docx))).files).toContain("word/document.xml");
});

test("strict-domains wraps a new domain, and scans it only once it is verified", async () => {
  const { post, start } = await journey({ quirks: ["strict-domains"] });
  const { domain } = await post("/domains", { domain: "unproven.example", asset_type: "web_app" });
  expect((await post(`/domains/${domain.id}/verify`)).domain.verified).toBe(false);
  expect((await start("a", { domain_ids: [domain.id] })).status).toBe(422);
  await post(`/domains/${domain.id}/auto-verify`, { provider: "cloudflare" });
  expect((await start("a", { domain_ids: [domain.id] })).status).toBe(201);
});

test("repositories come singly or as a bare array, all or none", async () => {
  const { post, status, get } = await journey();
  const one = await post("/repositories", { full_name: "a/a" });
  expect(one).toMatchObject({ installation_id: 4242, repositories: [{ id: one.id, full_name: "a/a" }] });
  expect(await status("POST /repositories", { repositories: [{ full_name: "a/b" }] })).toBe(400);
  expect(await status("POST /repositories", [{ full_name: "a/b" }, { full_name: "a/a" }])).toBe(409);
  expect((await post("/repositories", [{ full_name: "a/b" }])).repositories).toHaveLength(1);
  await status(`PATCH /repositories/${one.id}`, { pr_review_on_push: false });
  expect((await get("/repositories?search=a/a")).items).toMatchObject([
    { pr_review_on_push: false, pr_review_enabled: true },
  ]);
  expect(column((await get(`/repositories/${one.id}/pull-requests`)).pull_requests, "number")).toEqual([
    41, 42, 7, 13,
  ]);
  expect((await get(`/repositories/${one.id}/branches?per_page=1`)).branches).toMatchObject([
    { name: "main" },
  ]);
  expect([
    await status(`DELETE /repositories/${one.id}`),
    await status(`DELETE /repositories/${one.id}`),
  ]).toEqual([204, 404]);
});

test("Pro has one technical PDF, and the free plan none", async () => {
  const { acme, raw } = await journey({ plan: "pro" });
  const report = async (scan, query = "") =>
    (await raw(`/scans/${acme.scans[scan].id}/report?${query}`)).status;
  expect([await report(1, "type=docx"), await report(1, "clientName=A")]).toEqual([403, 403]);
  expect([await report(0), await report(0), await report(1)]).toEqual([200, 200, 403]);
  acme.plan = "free";
  expect(await report(0)).toBe(403);
});

test("uploaded source is checked, scanned, and then kept", async () => {
  const { post, status, get, clock, tokens, sandbox } = await journey();
  const zip = await zipOf({ "src/a.ts": "export {}" });
  const slot = await post("/uploads/request", { file_name: "app.zip", file_size: zip.length });
  const { upload_id } = slot;
  const review = { upload_ids: [upload_id], engagement_type: "code_review" };
  const complete = () => status("POST /uploads/complete", { upload_id });
  expect([await complete(), await status("POST /scans", review)]).toEqual([409, 409]);
  expect([await put({ ...slot, token: tokens.admin }, zip), await put(slot, "short")]).toEqual([401, 400]);
  expect([await put(slot, zip), await complete(), await complete()]).toEqual([200, 202, 200]);
  expect((await (await fetch(`${sandbox.url}/sandbox/uploads`)).json()).uploads).toEqual([
    { id: upload_id, file_name: "app.zip", file_size: zip.length, status: "completed", files: ["src/a.ts"] },
  ]);

  expect(await status("POST /scans", review, tokens.business_unit)).toBe(403);
  const { scan_id } = await post("/scans", review);
  const clean = await post("/scans", { ...review, focus: "sandbox:clean" });
  clock.advance(5000);
  expect((await get(`/scans/${scan_id}`)).vulnerabilities).toMatchObject([
    { severity: "critical", finding_type: "code", target: "app.zip" },
    { severity: "medium", finding_type: "code" },
  ]);
  expect((await get(`/vulnerabilities?scan_id=${scan_id}&finding_type=dependency`)).items).toHaveLength(1);
  expect((await get(`/scans/${clean.scan_id}`)).findings.total).toBe(0);
  expect(await status(`DELETE /uploads/${upload_id}`)).toBe(409);
});

test.each([
  ["no readable zip", async () => Buffer.from("plain text")],
  ["over 25 MiB", () => zipOf({ "big.bin": Buffer.alloc(25 * 2 ** 20 + 1) })],
])("an archive is rejected as %s", async (reason, make) => {
  const { post, status } = await journey();
  const bytes = await make();
  const slot = await post("/uploads/request", { file_name: "a.zip", file_size: bytes.length });
  await put(slot, bytes);
  await post("/uploads/complete", slot);
  expect((await post("/uploads/complete", slot)).detail).toContain(reason);
  expect(await status(`DELETE /uploads/${slot.upload_id}`)).toBe(204);
});

test("a review runs to posted, and its findings show once for each pull request", async () => {
  const { post, status, get, course, tokens } = await journey();
  const target = { provider: "github", installation_id: 4242, repository_full_name: "acme/storefront" };
  const review = async (pr_number) =>
    `/pr-reviews/${(await post("/pr-reviews/start", { ...target, pr_number })).review_id}`;
  const [flawed, clean] = [await review(41), await review(7)];
  expect(await course(flawed)).toEqual(["pending", "running", "completed", "posting", "posted"]);
  expect(await get(flawed)).toMatchObject({
    id: "review_3",
    verdict: "request_changes",
    findings: [{ severity: "high", code_file: expect.any(String) }, { severity: "low" }],
  });
  expect(await get(clean)).toMatchObject({ verdict: "pass", findings: [] });
  expect(await course(await review(13))).toEqual(["pending", "running", "failed"]);
  expect(await get("/pr-reviews/findings?include_stats=true")).toMatchObject({
    items: [{ pr_review_id: "review_3" }, { pr_review_id: "review_3" }],
    stats: { issues_found: 2, merges_blocked: 1 },
  });
  const attention = await get("/pr-reviews?group=attention&include_counts=true");
  expect([column(attention.items, "pr_number"), attention.counts.all]).toEqual([[13, 41, 41], 5]);
  expect(column((await get("/pr-reviews", tokens.business_unit)).items, "id")).toEqual(["review_2"]);
  expect(await status("POST /pr-reviews/start", { ...target, installation_id: 1, pr_number: 7 })).toBe(422);
});

test("a schedule is made once for its key, paused, changed and run", async () => {
  const { acme, call, post, status, get, clock } = await journey();
  const body = { cron_expression: "0 3 * * *", timezone: "Asia/Tokyo", domain_ids: [acme.domains[0].id] };
  for (const wrong of [{ cron_expression: "61 * * * *" }, { timezone: "Mars" }, { domain_ids: [] }]) {
    expect(await status("POST /schedules", { ...body, ...wrong })).toBe(422);
  }
  const keyed = { body: { ...body, also_run_now: true }, headers: { "idempotency-key": "k" } };
  const made = await call("POST /schedules", keyed);
  expect(await call("POST /schedules", keyed)).toEqual(made);
  const path = `/schedules/${made.json.schedule_id}`;
  expect((await call(`POST ${path}/trigger`, { headers: keyed.headers })).status).toBe(409);
  expect(await get(path)).toMatchObject({ next_run_at: "2026-03-01T18:00:00.000Z", run_count: 1 });

  const update = async (body) => (await call(`PATCH ${path}`, { body })).json;
  expect(await update({ action: "pause" })).toMatchObject({ isPaused: true, next_run_at: null });
  expect((await update({ action: "resume", timezone: "UTC" })).next_run_at).toBe("2026-03-02T03:00:00.000Z");
  expect(await update(await get(`${path}/template`))).toMatchObject({ domain_ids: body.domain_ids });
  clock.advance(5000);
  const { scan_id } = await post(`${path}/trigger`);
  expect((await get(`/scans/${scan_id}`)).schedule_id).toBe(made.json.schedule_id);
  expect((await get(`/scans/${made.json.scan_id}/retests`)).running).toBe(3);

  acme.credits = 0;
  expect(await post("/schedules", keyed.body)).toMatchObject({
    scan_id: null,
    scan_error: expect.stringContaining("credits"),
  });
});

test("a slow scan is watched and steered", async () => {
  const { acme, post, status, get, clock } = await journey();
  const scan = `/scans/${(await post("/scans", { domain_ids: [acme.domains[0].id], focus: "sandbox:slow" })).scan_id}`;
  const trace = (agent, more = "") => get(`${scan}/trace?agent_id=agent_${agent}${more}`);
  await post(`${scan}/message`, { message: "Look at the cart" });
  expect((await trace("root")).steps).toMatchObject([{ event_id: "evt_1", content: "Look at the cart" }]);
  clock.advance(30_000);
  const early = await trace("recon");
  clock.advance(80_000);
  const later = await trace("recon", `&cursor=${early.cursor}`);
  expect(later.steps.length).toBeGreaterThan(10);
  expect(column(later.steps, "event_id")).not.toContain(early.cursor);
  expect([await status(`POST ${scan}/message`, {}), (await get(scan)).status]).toEqual([422, "running"]);
  clock.advance(15_000);
  expect(await status(`POST ${scan}/message`, { cancel_current: true })).toBe(409);
  expect((await get(`${scan}/work`)).findings).toHaveLength(3);
});

test("a sample scan has a long trace, with a step that is cut and one with a password", async () => {
  const { acme, get, tokens } = await journey();
  const scan = `/scans/${acme.scans[0].id}`;
  expect(column((await get(`${scan}/agents`)).agents, "parent_id")).toEqual([
    null,
    "agent_root",
    "agent_root",
  ]);
  const { steps, has_more } = await get(`${scan}/trace?agent_id=agent_recon`);
  expect([steps.length, has_more]).toEqual([40, true]);
  const cut = steps.find(({ truncated }) => truncated);
  expect((await get(`${scan}/trace/${cut.event_id}`)).result.length).toBeGreaterThan(cut.result.length);
  const auth = (await get(`${scan}/trace?agent_id=agent_auth`, tokens.business_unit)).steps;
  expect(auth[0].args.password).toBeTypeOf("string");
  expect(column(auth, "kind")).not.toContain("finding");
});

test("a scan is repeated with its options, and deleted with its findings", async () => {
  const { acme, post, status, get, clock, numbers } = await journey();
  const { scan_id } = await post("/scans", {
    domain_ids: [acme.domains[0].id],
    credentials: [{ username: "ann", password: "hunter2" }],
    headers: [{ name: "X-Key", value: "hunter2" }],
  });
  clock.advance(5000);
  expect(await post(`/scans/${scan_id}/retest-all`)).toMatchObject({
    accepted: 3,
    batches: [{ accepted: 3 }],
  });
  expect(await numbers("retesting=1")).toEqual([14, 13, 12]);
  const again = await post(`/scans/${scan_id}/rerun`);
  const template = await get(`/scans/${again.scan_id}/template`);
  expect(template.credentials).toMatchObject([{ username: "ann", has_stored_secret: true }]);
  expect(JSON.stringify(template)).not.toContain("hunter2");
  expect(await status(`DELETE /scans/${scan_id}`)).toBe(204);
  clock.advance(5000);
  expect(await numbers("limit=4")).toEqual([17, 16, 15, 11]);
});

test("a finding has proof, a fix, links and tickets", async () => {
  const { post, status, get, id, raw, acme } = await journey();
  const finding = `/vulnerabilities/${id(1)}`;
  const { exchanges } = await get(`${finding}/http-exchanges`);
  expect(exchanges[0].request).toEqual({
    headers: expect.objectContaining({ Authorization: expect.any(String) }),
  });
  expect((await raw(`${finding}/screenshots/0`)).headers.get("content-type")).toBe("image/png");
  expect(await (await raw(`/scans/${acme.scans[0].id}/traffic/export`)).text()).toContain("<item><url>");

  expect((await get(finding)).fix_pr_eligible).toBe(true);
  const { fix_pr_url } = await post(`${finding}/create-fix-pr`);
  expect(await get(finding)).toMatchObject({ fix_pr_url, fix_pr_eligible: false });
  expect([await status(`DELETE ${finding}/fix-pr`), await status(`DELETE ${finding}/fix-pr`)]).toEqual([
    204, 204,
  ]);
  expect(await status(`POST /vulnerabilities/${id(3)}/create-fix-pr`)).toBe(409);

  const { url } = await post(`${finding}/share`);
  const opened = async () => (await fetch(url)).status;
  expect(await opened()).toBe(200);
  await post(`${finding}/share`, { password: "hunter2" });
  expect(await opened()).toBe(401);
  expect([await status(`DELETE ${finding}/share`), await opened()]).toEqual([204, 404]);

  const { results } = await post("/vulnerabilities/bulk-push", {
    provider: "jira",
    vulnerability_ids: [id(1), "vuln_x"],
  });
  expect(column(results, "pushed")).toEqual([true, false]);
});

test("test users have evidence and mail, and are shared between domains", async () => {
  const { acme, call, status, get, raw } = await journey();
  const [shop, admin] = acme.domains.map(({ id }) => `/domains/${id}`);
  const [shopper, byMail] = (await get(`${shop}/test-users`)).items;
  const part = await raw(`${shop}/login-evidence/check_1/0/response`, { headers: { range: "bytes=0-3" } });
  expect([part.status, await part.text()]).toEqual([206, "HTTP"]);
  const [{ detected_code }] = (await get(`${shop}/test-users/${byMail.id}/inbox`)).messages;
  expect((await get(`${shop}/test-users/${byMail.id}/inbox/msg_1`)).text).toContain(detected_code);

  await status(`PATCH ${shop}/test-users/${shopper.id}`, { scope_domain_ids: [acme.domains[1].id] });
  expect((await call(`DELETE ${admin}/test-users/${shopper.id}`)).json.detached).toBe(true);
  expect(column((await get(`${shop}/test-users`)).items, "label")).toEqual(["Shopper", "Mail shopper"]);

  const [operator] = (await get("/networks/any/test-users")).items;
  expect([operator.label, await status(`POST /networks/any/test-users/${operator.id}/verify`)]).toEqual([
    "Operator",
    202,
  ]);
  await status(`DELETE /networks/any/test-users/${operator.id}`);
  expect((await get("/networks/any/test-users")).items).toEqual([]);
});

test("a new repository has an inventory once it is scanned", async () => {
  const { post, status, get, clock } = await journey();
  const chain = `/repositories/${(await post("/repositories", { full_name: "a/a" })).id}/supply-chain`;
  expect([(await get(`${chain}/summary`)).component_count, await status(`GET ${chain}/sbom`)]).toEqual([
    0, 404,
  ]);
  const { scan_id } = await post(`${chain}/scan`);
  expect(await post("/supply-chain/pentest")).toMatchObject({ started: [{}, {}], skipped: [{}] });
  clock.advance(5000);
  const { totals, repositories } = await get("/supply-chain/summary");
  expect([totals.components, repositories[2].latest_supply_chain_scan.id]).toEqual([18, scan_id]);
  expect((await get(`${chain}/components?relationship=direct&offset=2`)).components).toHaveLength(1);
  expect((await get(`${chain}/findings?job_id=${scan_id}`)).findings).toHaveLength(3);
  expect((await get(`${chain}/sbom?format=spdx`)).spdxVersion).toBe("SPDX-2.3");
  expect((await get(`${chain}/sbom?format=cyclonedx`)).components).toHaveLength(6);
  await status(`PATCH ${chain}/policy`, { supply_chain_enabled: false });
  expect((await get(`${chain}/summary`)).policy).toMatchObject({ enabled: false, mode: "monitor" });
  expect(await status(`POST ${chain}/scan`)).toBe(409);
});

test("an analyst changes no review settings, and the second workspace has no samples", async () => {
  const { sandbox, status, get } = await journey({ role: "analyst" });
  const token = sandbox.issue("personal", ["pr_reviews:read", "pr_reviews:write", "schedules:read"]);
  expect(await status("PATCH /pr-reviews/settings", { review_on_push: false }, token)).toBe(403);
  sandbox.platform.tokens.at(-1).meta.workspace = sandbox.platform.workspaces[1];
  expect([(await get("/pr-reviews", token)).items, await get("/schedules", token)]).toEqual([
    [],
    { schedules: [] },
  ]);
});
