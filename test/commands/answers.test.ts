import { describe, expect, test } from "vitest";
import { endpointOf, unfilled } from "../../src/api/operations.ts";
import { COUNTED } from "../../src/http/paging-styles.ts";
import { shellWords } from "../../src/input/shell-words.ts";
import { ALL_COMMANDS } from "../support/commands.ts";
import { onePage } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

// The client and the sandbox could share a misreading. These answers are written from the API's reference alone.

const AT = "2026-02-01T10:00:00Z";
const page = (...rows) => onePage(rows).json;
const DOMAIN = {
  id: "d_1",
  domain: "a.example",
  asset_type: "api",
  verified: false,
  tags: [],
  context: null,
};
const REPO = {
  id: "r_1",
  full_name: "o/r",
  provider: "gitlab",
  installation_id: 77,
  pr_review_enabled: true,
};
const USER = {
  id: "u_1",
  domain_id: "d_1",
  label: "Buyer",
  username: "b",
  mfa_method: "totp",
  has_password: true,
};
const MEMBER = {
  id: "m_1",
  userId: "x",
  email: "a@b.example",
  firstName: "A",
  lastName: "B",
  role: "viewer",
  scopes: [],
};
const REVIEW = {
  id: "v_1",
  repository_full_name: "o/r",
  pr_number: 5,
  pr_title: "Fix",
  status: "posted",
  verdict: "pass",
};

/** A command line, the answer to each request, what it prints, and the body or query that it must have sent last. */
const CASES = {
  Scans: [
    [
      "scans retests s_1",
      {
        "GET /scans/s_1/retests": {
          runs: [
            { vulnerability_id: "f_1", title: "XSS", issue_status: "fixed", retest_status: "completed" },
          ],
          total: 1,
          completed: 1,
          running: 0,
        },
      },
      "f_1\tcompleted\tfixed\tXSS",
    ],
    [
      "scans agents s_1",
      {
        "GET /scans/s_1/agents": {
          scan_id: "s_1",
          agents: [
            { id: "b", name: "Child", parent_id: "a" },
            { id: "a", name: "Root", status: "running", parent_id: null },
          ],
        },
      },
      /^a\trunning\tRoot.*\nb\t\tChild/,
    ],
    ["scans rerun s_1 --yes --jq .scan_id", { "POST /scans/s_1/rerun": { scan_id: "s_2" } }, "s_2"],
    [
      "scans message s_1 Stop --interrupt --json",
      { "POST /scans/s_1/message": { queued: true } },
      "queued",
      { message: "Stop", cancel_current: true },
    ],
    [
      "scans upload-sarif s_1 --repo o/r --commit abc --yes",
      { "GET /scans/s_1": { id: "s_1", status: "completed" }, "POST /scans/s_1/sarif": { id: "47" } },
      "47",
      { repository: "o/r", commit_sha: "abc" },
    ],
  ],
  Vulnerabilities: [
    [
      "vulns evidence f_1",
      {
        "GET /vulnerabilities/f_1": { id: "f_1" },
        "GET /vulnerabilities/f_1/http-exchanges": [{ method: "GET", headers: { cookie: "HIDDEN" } }],
        "GET /vulnerabilities/f_1/screenshots": {
          screenshots: [{ ordinal: 0, url: "/s/0", content_type: "image/png" }],
        },
      },
      /^(?![\s\S]*HIDDEN)[\s\S]*image\/png/,
    ],
    [
      "vulns share f_1 --no-password --yes",
      { "POST /vulnerabilities/f_1/share": { link: "https://s.example/1" } },
      "https://s.example/1",
      { password: null },
    ],
  ],
  Assets: [
    [
      "domains list --state unverified --tags a,b",
      { "GET /domains": page(DOMAIN) },
      "d_1\tunverified\ta.example\tapi",
      { verified: "false", tags: "a,b", page: "1", limit: "100" },
    ],
    [
      "domains add https://A.example/",
      {
        "POST /domains": {
          domain: DOMAIN,
          status: "pending",
          reachable: true,
          verification: { dns: { name: "_v.a.example" } },
        },
      },
      /ID +d_1[\s\S]*_v\.a\.example/,
      { domain: "a.example", asset_type: "web_app" },
    ],
    [
      "repos add git@gitlab.com:o/r.git --installation 77 --jq .id",
      { "POST /repositories": { repositories: [{ id: "r_1", full_name: "o/r" }] } },
      "r_1",
      { full_name: "o/r", provider: "gitlab", installation_id: 77 },
    ],
    [
      "repos add https://dev.azure.com/o/p/r --jq .id",
      { "POST /repositories": { repositories: [{ id: "r_1", full_name: "dev.azure.com/o/p/r" }] } },
      "r_1",
      { full_name: "dev.azure.com/o/p/r", provider: "azure_repos" },
    ],
  ],
  Schedules: [
    [
      "schedules create --cron '0 2 * * 1' --timezone utc --domain d_1 --yes --jq .id",
      { "POST /schedules": { schedule_id: "c_1", name: "n", scan_id: null, scan_error: null } },
      "c_1",
      { cron_expression: "0 2 * * 1", timezone: "UTC", domain_ids: ["d_1"] },
    ],
    [
      "schedules pause c_1 --jq .state",
      { "PATCH /schedules/c_1": { id: "c_1", cron: "0 2 * * 1", isPaused: true, domain_ids: null } },
      "paused",
      { action: "pause" },
    ],
  ],
  Search: [
    [
      "search CVE-1 --kinds a,b",
      { "GET /search": { results: { issues: [{ id: "f_1", title: "XSS" }] } } },
      /Results \/ Issues\nID +TITLE\nf_1 +XSS/,
      { q: "CVE-1", kinds: "a,b" },
    ],
  ],
  Organization: [
    ["org show", { "GET /organization": { name: "Acme" } }, /Name +Acme/],
    [
      "org notifications --slack off",
      { "PATCH /settings/notifications": { sla_reminder_slack: false } },
      "false",
      { sla_reminder_slack: false },
    ],
  ],
  Members: [
    [
      "members list",
      { "GET /organization/members": { members: [MEMBER] } },
      "m_1\ta@b.example\tviewer\tall assets\tA B",
    ],
    [
      "members update A@b.example --role admin",
      {
        "GET /organization/members": { members: [{ ...MEMBER, scopes: [{ type: "tag", value: "t" }] }] },
        "PATCH /organization/members/m_1": { success: true },
      },
      /^$/,
      { role: "admin", scopes: [{ type: "tag", value: "t" }] },
    ],
  ],
  Invitations: [
    [
      "invitations list",
      {
        "GET /organization/invitations": {
          invitations: [
            { id: "i_1", email: "c@b.example", role: "analyst", scopes: [], state: "pending", expiresAt: AT },
          ],
        },
      },
      `i_1\tc@b.example\tanalyst\t${AT}`,
    ],
  ],
  "PR Reviews": [
    [
      "reviews list",
      {
        "GET /pr-reviews": page({
          ...REVIEW,
          findings_count: 9,
          findings: { total: 2, critical: 0, high: 2, unresolved: { total: 2 } },
        }),
      },
      "v_1\to/r#5\tposted\tpass\t2 high\tFix",
    ],
    [
      "reviews start --repo o/r --pr '#5' --yes --jq .review_id",
      { "GET /repositories": page(REPO), "POST /pr-reviews/start": { review_id: "v_1", status: "pending" } },
      "v_1",
      { provider: "gitlab", installation_id: 77, repository_full_name: "o/r", pr_number: 5 },
    ],
    [
      "reviews findings",
      {
        "GET /pr-reviews/findings": page({
          ...REVIEW,
          id: "f_1",
          pr_review_id: "v_1",
          title: "XSS",
          severity: "low",
          status: "open",
        }),
      },
      "f_1\tlow\tXSS\to/r#5\topen\tv_1",
    ],
  ],
  Connectors: [
    [
      "connectors list",
      { "GET /connectors": [{ id: "n_1", name: "DC", last_status: "healthy" }] },
      "n_1\thealthy\tDC",
    ],
    [
      "connectors create DC",
      { "POST /connectors": { id: "n_1", name: "DC", enrollment_command: "docker run KEY" } },
      /^docker run KEY$/,
      { name: "DC" },
    ],
  ],
  Knowledge: [
    [
      "knowledge delete a/b --yes --jq .id",
      {
        "GET /knowledge": { docs: [{ id: "a/b", title: "T" }], total: 1 },
        "DELETE /knowledge/a%2Fb": { success: true },
      },
      "a/b",
    ],
    [
      "knowledge policies list",
      {
        "GET /knowledge/policies": {
          policies: [{ id: "p", policy_key: "k", policy_value: "Never", is_active: true }],
        },
      },
      "k\tNever\ttrue",
    ],
    [
      "knowledge repos get o/r",
      {
        "GET /knowledge/repos/o%2Fr/entries": {
          repo_key: "o/r",
          profile: null,
          docs: [{ title: "Auth" }],
          insights: [],
          policies: [],
          stats: {},
        },
      },
      "Auth",
    ],
  ],
  Integrations: [
    [
      "integrations list",
      {
        "GET /integrations": {
          integrations: [{ id: "g", provider: "github", installation_id: 5, account_login: "o" }],
          merge_accounts: [{ id: "j", provider: "jira" }],
          bitbucket_oauth_enabled: true,
        },
      },
      /^g\tgithub\to\t5.*\nj\tjira/,
    ],
    [
      "integrations connect slack",
      { "POST /integrations/slack/install-url": { url: "https://slack.example/i" } },
      /^https:\/\/slack.example\/i\n$/,
    ],
    [
      "integrations settings slack --pr-review-failures on",
      { "PATCH /integrations/slack/settings": { a: 1, slack_notify_pr_review_failures: true } },
      "1",
      { slack_notify_pr_review_failures: true },
    ],
  ],
  Chat: [
    [
      "chat get c_1 --jq .status",
      { "GET /chat/c_1": { chat: { id: "c_1", title: "T", status: "active" } } },
      "active",
    ],
    [
      "chat start Hi --repo r_1@dev --yes",
      { "POST /chat": { chat: { id: "c_1" } } },
      "c_1",
      { message: "Hi", repos: [{ repoId: "r_1", branch: "dev" }] },
    ],
    ["chat files c_1", { "GET /chat/c_1/files": { files: [{ path: "a.txt", size: 3 }] } }, "a.txt\t3"],
  ],
  Analytics: [
    [
      "analytics overview --from 2026-01-01 --to 2026-01-02",
      { "GET /analytics/overview": { kpis: { open: { value: 4 } } } },
      /Kpis \/ Open \/ Value +4/,
      { range: "custom", from: "2026-01-01T00:00:00.000Z", to: "2026-01-02T23:59:59.999Z" },
    ],
  ],
  "Test Users": [
    [
      "test-users list --domain d_1",
      {
        "GET /domains/d_1/test-users": {
          items: [USER],
          auth_checks: { u_1: { status: "failed", failure_code: "x" } },
          agentmail_configured: true,
        },
      },
      "u_1\tBuyer\tb\tfailed\ttotp",
    ],
    [
      "test-users list --domain d_1",
      {
        "GET /domains/d_1/test-users": {
          items: [USER],
          auth_checks: [{ test_user_id: "u_1", status: "running" }],
        },
      },
      "u_1\tBuyer\tb\trunning",
    ],
    [
      "test-users inbox u_1 --domain d_1",
      {
        "GET /domains/d_1/test-users/u_1/inbox": {
          address: "i@x",
          messages: [{ id: "e", from: "f", subject: "Code", timestamp: AT, detected_code: "123456" }],
        },
      },
      "e\t123456\tCode",
    ],
    [
      "test-users remove u_1 --domain d_1 --yes --jq .deleted",
      { "DELETE /domains/d_1/test-users/u_1": { detached: true } },
      "false",
    ],
  ],
  License: [
    [
      "license",
      { "GET /license": { state: "grace_exceeded", limits: { seats: 5 } } },
      /State +grace_exceeded\n.*Limits \/ Seats +5/,
    ],
  ],
  "Supply Chain": [
    [
      "supply-chain summary",
      {
        "GET /supply-chain/summary": {
          totals: { repositories: 1, malicious: 0 },
          repositories: [{ repository: REPO, summary: null, latest_supply_chain_scan: null }],
        },
      },
      /Totals \/ Malicious +0[\s\S]*o\/r/,
    ],
    [
      "supply-chain findings --repo r_1 --job j",
      {
        "GET /repositories/r_1/supply-chain/findings": {
          snapshot: null,
          findings: ["a", "b"].map((package_name) => ({
            id: null,
            package_name,
            package_version: "1",
            severity: "unknown",
          })),
        },
      },
      /^\tunknown\ta@1.*\n\tunknown\tb@1/,
      { job_id: "j" },
    ],
    [
      "supply-chain policy --repo r_1",
      {
        "GET /repositories/r_1/supply-chain/summary": {
          component_count: 3,
          policy: { enabled: true, mode: "block" },
        },
      },
      /Mode +block/,
    ],
    [
      "supply-chain policy --repo r_1 --scans off",
      { "PATCH /repositories/r_1/supply-chain/policy": { a: 1 } },
      "1",
      { supply_chain_enabled: false },
    ],
  ],
  Billing: [
    ["billing credits --jq .balance", { "GET /billing/credits": { balance: 12.5 } }, "12.5"],
    [
      "billing checkout x_top_up --yes",
      { "POST /billing/checkout": { checkout_url: "https://pay.example/1" } },
      "https://pay.example/1",
      { product: "x_top_up" },
    ],
    [
      "billing auto-topup --no-monthly-cap --yes",
      {
        "GET /billing/auto-topup": { enabled: true, topup_credits: 50, monthly_cap_credits: 9 },
        "PUT /billing/auto-topup": { enabled: true, topup_credits: 50 },
      },
      "true",
      { enabled: true, topup_credits: 50, monthly_cap_credits: null },
    ],
  ],
  Workspaces: [
    [
      "workspaces create New",
      { "GET /workspaces": { workspaces: [] }, "POST /workspaces": { id: "o_1", name: "New" } },
      "o_1",
      { name: "New" },
    ],
  ],
  "Asset Discovery": [
    [
      "discovery assets",
      {
        "GET /asset-discovery/assets": { data: [{ first_seen_at: AT, id: "a_1", status: "new" }], total: 1 },
      },
      `a_1\tnew\t${AT}`,
    ],
  ],
  Containers: [
    [
      "containers registries versions g_1 app",
      { "GET /containers/registries/g_1/versions": { versions: ["1.0", "1.1"], next_cursor: null } },
      "1.0\n1.1",
      { name: "app" },
    ],
  ],
  "Run Logs": [
    ["logs get v_1 --type pr_review", { "GET /run-logs/pr_review/v_1": { log: "one\ntwo" } }, "  one\n  two"],
  ],
  Audit: [
    [
      "audit list --action scan.created",
      {
        "GET /audit": {
          data: [{ id: "e", action: "scan.created", actor_id: "k", actor_email: null, created_at: AT }],
          pagination: { page: 1, limit: 50, total: 1, total_pages: 1 },
        },
      },
      `${AT}\tk\tscan.created`,
      { action: "scan.created", limit: "1000" },
    ],
  ],
  LLM: [["llm costs --run s_1", { "GET /llm-costs/runs/scan/s_1": { run_id: "s_1", usage: null } }, "s_1"]],
};

describe.each(Object.entries(CASES))("%s", (_, cases) => {
  test.each(cases.map(([line, answers, prints, sends]) => ({ line, answers, prints, sends })))(
    "$line",
    async ({ line, answers, prints, sends }) => {
      const world = await withToken();
      const patterns = Object.keys(answers).map((request) => new RegExp(`^${request}(\\?|$)`));
      for (const [at, json] of Object.values(answers).entries()) world.tap.on(patterns[at], { json });
      expect((await world.ok(line)).stdout).toMatch(prints);
      const last = world.tap.seen(patterns.at(-1)).at(-1);
      if (sends) expect(last.body.length > 0 ? last.json() : Object.fromEntries(last.query)).toEqual(sends);
    },
  );
});

/** The commands that were released have tests of their own, and so do these, which only a sign-in can run. */
const ELSEWHERE =
  /^(login|logout|whoami|accounts|workspaces|scopes|tokens|webhooks|tickets|assets|config|api|schema|doctor|completion|sandbox|triage|mcp|apply|scans (list|get|start|wait|cancel|diff|baseline|sarif)$|vulns (list|get|fix|brief|screenshot|history|update|retest|check|stats|report)$)/;

/** These commands are nothing without their answer. */
const NEEDS_AN_ANSWER =
  /^(export|scans (rerun|report)|reviews (get|wait)|schedules (get|create)|integrations list|connectors (get|create|install)|chat (get|finding)|chat download(?!.*--path)|(supply-chain|containers) sbom|logs diagnostics|billing (checkout|portal)|integrations connect github)( |$)/;

/** An empty answer must not pass for those, nor for a list whose shape is published. */
function needsAnAnswer(line, { operations: [main] }) {
  const { listKey, paging } = unfilled(main);
  return (
    NEEDS_AN_ANSWER.test(line) ||
    ((!!listKey || paging === COUNTED) && !/--(step|message|output) /.test(line))
  );
}

const EXAMPLES = ALL_COMMANDS.filter(({ path }) => !ELSEWHERE.test(path)).flatMap(({ command }) =>
  command.examples
    .filter((example) => !example.includes("--as curl"))
    .map((example) => ({ line: example.replace("pentestctl ", ""), command })),
);

describe.each([
  ["{}", { json: {} }],
  ["an empty 204", { status: 204 }],
])("answered with %s", (_, answer) => {
  test.each(EXAMPLES)("$line", async ({ line, command }) => {
    const world = await withToken();
    const files = {
      "password.txt": "a long password",
      "provider.token": "glpat-1",
      "profile.json": '{"a": 1}',
    };
    const words = shellWords(line).map((word, at, all) =>
      /^--(output|secret-file|input)$/.test(all[at - 1])
        ? world.file(word, files[word])
        : word.replace("junit=", (kind) => kind + world.file("")),
    );
    // A command that writes reads only to look something up, or to read back.
    const endpoints = command.operations.map(endpointOf);
    const writes = endpoints.filter((one) => !one.startsWith("GET"));
    const isShowing =
      writes.length === 0 ||
      (!/--yes|--[\w-]+ (on|off|block)\b|--cron/.test(line) &&
        Object.values(command.input).some(({ changes }) => changes));
    const own = isShowing ? endpoints : writes;
    const patterns = own
      .map((one) => one.replace(/\{\w+\}/g, "[^/?]+"))
      .filter((one) => !(line.includes("--follow") && one === "GET /scans/[^/?]+"));
    const pattern = new RegExp(`^(${patterns.join("|")})(\\?|$)`);
    // A command that fails may leave other requests under way, which outlive the sandbox.
    world.tap.on(pattern, ({ pass }) =>
      pass().then(
        () => answer,
        () => "drop",
      ),
    );

    const { code, stderr } = await world.run(words);
    const sent = world.tap.seen(pattern);
    expect(sent.length).toBeGreaterThan(0);
    expect(sent.filter((request) => !request.line.startsWith("GET")).length).toBeLessThanOrEqual(1);
    expect(stderr).not.toMatch(/undefined|\[object|Cannot read/);
    if (needsAnAnswer(line, command)) expect([1, 7, 8], stderr).toContain(code);
    else expect(code, stderr).toBe(line.includes("--fail-on") ? 3 : 0);
  });
});
