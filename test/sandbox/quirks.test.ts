import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { QUIRKS } from "../../src/commands/sandbox/options.ts";
import { installed } from "../support/processes.ts";
import { recorder } from "../support/servers.ts";
import { approve, until } from "../support/world.ts";
import { served } from "./http.ts";

const withQuirk = (quirk, options) => served({ ...options, quirks: [quirk] });
const page = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), "utf8");
const device = { client_instance_id: randomUUID(), device_name: "test" };

/** Asks for a code. `pollAfter` waits that many seconds, and gives the error or "signed in". */
async function signingIn({ call, clock, sandbox }) {
  const { device_code, user_code } = (await call("POST /cli/login")).json;
  const poll = () => call("POST /cli/login/poll", { body: { device_code, ...device } });
  const pollAfter = async (seconds) => {
    clock.advance(seconds * 1000);
    const { status, json } = await poll();
    return status === 200 ? "signed in" : json.error;
  };
  return { poll, pollAfter, approve: () => approve(sandbox.url, user_code) };
}

test("the docs have every quirk, and no other", () => {
  const rows = page("sandbox.md")
    .split("## Quirks")[1]
    .matchAll(/^\| `(.+?)` \| (.+) \|$/gm);
  expect([...rows].map(([, name, meaning]) => [name, meaning])).toEqual(Object.entries(QUIRKS));
  expect(Object.keys(QUIRKS).filter((name) => !page("protocol.md").includes(`\`${name}\``))).toEqual([]);
});

test("`sandbox run --quirk` reaches the sandbox, and refuses an unknown name", async () => {
  const world = await installed();
  const show = "pentestctl api vulnerabilities --jq '.items[-1].display_number'";
  expect(
    await world.sh(
      `pentestctl sandbox run --quirk cvss-order,unattributed --quirk prefixed-numbers -- ${show}`,
    ),
  ).toMatchObject({ code: 0, stdout: "VULN-12\n" });
  expect(await world.run("sandbox run --quirk gzipp -- true")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("did you mean gzip?"),
  });
});

test("start-outcome-unknown starts the scan, which a repeat finds", async () => {
  const { acme, start } = await withQuirk("start-outcome-unknown");
  for (const key of ["a", "b"]) {
    expect(await start(key)).toMatchObject({ status: 409, json: { code: "idempotency_outcome_unknown" } });
    const { id } = acme.scans.at(-1);
    expect(await start(key)).toMatchObject({ status: 200, json: { scan_id: id } });
  }
  expect([acme.scans.length, acme.credits]).toEqual([4, 998]);
});

test("start-retry-safe starts nothing until the repeat", async () => {
  const { acme, start } = await withQuirk("start-retry-safe");
  expect(await start("a")).toMatchObject({ status: 409, json: { retry_safe: true } });
  expect([acme.scans.length, acme.credits]).toEqual([2, 1000]);
  expect([(await start("a")).status, (await start("b")).status]).toEqual([201, 409]);
});

test("start-answers-id names the scan `id`, in a replay too", async () => {
  const { acme, start } = await withQuirk("start-answers-id");
  for (const { json } of [await start("a"), await start("a")]) {
    expect(json).toEqual({ id: acme.scans[2].id, title: expect.any(String), status: "pending" });
  }
});

test("bare-402 says nothing about the credits", async () => {
  const { start } = await withQuirk("bare-402", { plan: "free" });
  await start();
  expect(await start()).toEqual({ status: 402, json: {} });
});

test("hidden-retest is listed only when asked for", async () => {
  const { get } = await withQuirk("hidden-retest");
  const [retest, ...others] = (await get("/scans?include_retests=true")).items;
  expect((await get("/scans")).items).toEqual(others);
  expect((await get(`/scans/${retest.id}`)).title).toBe("Retest of shop.acme.example");
});

test("whole-counts counts what a limited token cannot read", async () => {
  const seen = async ({ acme, get, tokens }) => {
    const { findings, vulnerabilities } = await get(`/scans/${acme.scans[0].id}`, tokens.business_unit);
    return [findings.total, vulnerabilities.length];
  };
  expect(await seen(await served())).toEqual([1, 1]);
  expect(await seen(await withQuirk("whole-counts"))).toEqual([5, 1]);
});

test("original-counts ignores an override", async () => {
  const counts = async ({ acme, get, update }) => {
    await update(1, { severity: "low", severity_reason: "VPN" });
    return (await get(`/scans/${acme.scans[0].id}`)).findings;
  };
  expect(await counts(await served())).toMatchObject({ critical: 0, low: 2 });
  expect(await counts(await withQuirk("original-counts"))).toMatchObject({ critical: 1, low: 1 });
});

test("sarif-pending puts off each scan's first request", async () => {
  const { acme, call, get } = await withQuirk("sarif-pending");
  for (const { id } of acme.scans) {
    expect(await call(`GET /scans/${id}/sarif`)).toEqual({ status: 202, json: { status: "generating" } });
    expect((await get(`/scans/${id}/sarif`)).version).toBe("2.1.0");
  }
});

test.each([
  ["GET /vulnerabilities/ID", undefined],
  ["PATCH /vulnerabilities/ID", { status: "fixed" }],
  ["GET /vulnerabilities/ID/preview?provider=jira", undefined],
  ["POST /vulnerabilities/ID/push", { provider: "jira" }],
])("number-is-500 fails %s for an id of another shape", async (line, body) => {
  const { call, id } = await withQuirk("number-is-500");
  const statusOf = async (one) => (await call(line.replace("ID", one), { body })).status;
  expect(await Promise.all(["17", "VULN-17", "vuln_00000000", id(1)].map(statusOf))).toEqual([
    500, 500, 404, 200,
  ]);
});

test("prefixed-numbers shows in lists, searches, details and scans", async () => {
  const { acme, get, id, numbers } = await withQuirk("prefixed-numbers");
  expect(await numbers("search=VULN-7")).toEqual(["VULN-7"]);
  expect((await get(`/vulnerabilities/${id(7)}`)).display_number).toBe("VULN-7");
  expect((await get(`/scans/${acme.scans[0].id}`)).vulnerabilities[0].display_number).toBe("VULN-1");
});

test("ended-snooze has ended finding 4's snooze", async () => {
  const state = async ({ clock, get, id }) => {
    const { status, snoozed_until } = await get(`/vulnerabilities/${id(4)}`);
    return [status, Date.parse(snoozed_until) < clock.now()];
  };
  expect(await state(await served())).toEqual(["snoozed", false]);
  expect(await state(await withQuirk("ended-snooze"))).toEqual(["snoozed", true]);
});

test("unattributed adds an old finding that passes every asset filter", async () => {
  const { acme, get, id, numbers, tokens } = await withQuirk("unattributed");
  expect(await get(`/vulnerabilities/${id(12)}`)).toMatchObject({ status: "open", target: null });
  expect(await numbers(`repository_id=${acme.repositories[0].id}`)).toEqual([1, 12]);
  expect(await numbers(`domain_id=${acme.domains[1].id}`)).toEqual([9, 8, 7, 12]);
  expect(await numbers("", tokens.business_unit)).toEqual([1]);
});

test("the records that quirks add leave the samples' ids alone", async () => {
  const ids = ({ sandbox }) =>
    sandbox.platform.workspaces.flatMap(({ scans, findings }) => [
      ...scans.map(({ id }) => id),
      ...findings.keys(),
    ]);
  const [plain, added] = [await served(), await served({ quirks: ["unattributed", "hidden-retest"] })];
  const extra = [added.id(12), added.acme.scans[2].id];
  expect(ids(added).filter((id) => !extra.includes(id))).toEqual(ids(plain));
});

test("loose-fields changes the records, and not the filter", async () => {
  const { get, id } = await withQuirk("loose-fields");
  expect((await get("/vulnerabilities?finding_type=live_pentest")).items[0].finding_type).toBe("dynamic");
  expect(await get(`/vulnerabilities/${id(1)}`)).toMatchObject({ finding_type: "code", cwe: ["CWE-89"] });
});

test("cvss-order puts an overridden finding where its score is", async () => {
  const first = async ({ numbers, update }) => {
    await update(1, { severity: "low", severity_reason: "VPN" });
    return (await numbers("sort_by=severity"))[0];
  };
  expect([await first(await served()), await first(await withQuirk("cvss-order"))]).toEqual([6, 1]);
});

test("delivered is the status of an accepted delivery, which the filter calls sent", async () => {
  const [{ call, get }, { url }] = await Promise.all([withQuirk("delivered"), recorder()]);
  const { webhook } = (await call("POST /webhooks", { body: { url, events: ["*"] } })).json;
  await call(`POST /webhooks/${webhook.id}/test`);
  const accepted = async () => (await get(`/webhooks/${webhook.id}/deliveries?status=sent`)).items[0];
  expect(await until(accepted)).toMatchObject({ status: "delivered", sent_at: expect.any(String) });
});

test("slow-clock holds back a client that adds exactly 5 s, and lets in one with a margin", async () => {
  const { pollAfter, approve } = await signingIn(await withQuirk("slow-clock"));
  expect([await pollAfter(1), await pollAfter(6)]).toEqual(["slow_down", "slow_down"]);
  expect(await pollAfter(11 * 1.2)).toBe("authorization_pending");
  await approve();
  expect([await pollAfter(11), await pollAfter(16)]).toEqual(["slow_down", "slow_down"]);
  expect(await pollAfter(21 * 1.2)).toBe("signed in");
});

test("failing-poll answers 500, before approval and after", async () => {
  const { poll, approve } = await signingIn(await withQuirk("failing-poll"));
  const failure = { status: 500, json: { detail: expect.any(String) } };
  expect(await poll()).toEqual(failure);
  await approve();
  expect(await poll()).toEqual(failure);
});

test("optional-pin ignores a pin with another prefix, and still checks its own", async () => {
  const statusWith = async ({ call, sandbox }, header) =>
    (await call("GET /scans", { token: sandbox.signIn().api_token, headers: { [header]: "org_globex" } }))
      .status;
  expect(await statusWith(await served(), "X-Other-Workspace")).toBe(400);
  const lenient = await withQuirk("optional-pin");
  expect(await statusWith(lenient, "X-Other-Workspace")).toBe(200);
  expect(await statusWith(lenient, "X-Service-Workspace")).toBe(409);
});

test("token-rules bars a limited token, and lets a user list their own", async () => {
  const { call, get, sandbox, tokens } = await withQuirk("token-rules");
  const body = { type: "service", name: "new", rbac_scopes: sandbox.tokens.business_unit.rbac_scopes };
  const statuses = async (token) => [
    (await call("GET /tokens", { token })).status,
    (await call("POST /tokens", { token, body })).status,
    (await call(`DELETE /tokens/${sandbox.tokens.business_unit.id}`, { token })).status,
  ];
  expect(await statuses(tokens.business_unit)).toEqual([403, 403, 403]);
  expect(await statuses(tokens.service)).toEqual([403, 403, 403]);
  expect(await statuses(tokens.personal)).toEqual([200, 403, 403]);
  expect(await statuses(tokens.admin)).toEqual([200, 201, 204]);
  expect((await get("/tokens", tokens.personal)).tokens).toMatchObject([{ id: sandbox.tokens.personal.id }]);
});

test("token-conflict refuses the first switch, and moves nothing", async () => {
  const { call, get, sandbox } = await withQuirk("token-conflict");
  const token = sandbox.signIn().api_token;
  const move = () => call("POST /workspaces/org_globex/token", { token, body: device });
  expect(await move()).toMatchObject({ status: 409, json: { code: "token_conflict" } });
  expect((await get("/cli/session", token)).organization_id).toBe("org_acme");
  expect(await move()).toMatchObject({ status: 200, json: { organization_id: "org_globex" } });
});

test.each([
  ["GET /scans", 200, "gzip", /^{"items"/],
  ["GET /scans/unknown", 404, "gzip", /^{"detail"/],
  ["DELETE /tokens/TOKEN", 204, null, /^$/],
])("under gzip, %s answers %i with the encoding %s", async (line, status, encoding, text) => {
  const { sandbox, tokens } = await withQuirk("gzip");
  const [method, path] = line.replace("TOKEN", sandbox.tokens.service.id).split(" ");
  const headers = { authorization: `Bearer ${tokens.admin}`, "accept-encoding": "identity" };
  const answer = await fetch(`${sandbox.url}/api/v1${path}`, { method, headers });
  expect([answer.status, answer.headers.get("content-encoding")]).toEqual([status, encoding]);
  expect(await answer.text()).toMatch(text);
});
