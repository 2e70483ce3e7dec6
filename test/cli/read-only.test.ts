import { expect, test } from "vitest";
import { defineCommand } from "../../src/cli/command.ts";
import { group } from "../../src/cli/group.ts";
import { connect } from "../../src/cli/session.ts";
import { signedIn, subscribe, withToken } from "../support/world.ts";

const writes = (world) => world.tap.seen(/^(?!GET |HEAD )/).map(({ line }) => line);
const START = "scans start --domain shop.acme.example";

test("the HTTP layer stops a write that no declaration owns up to", async () => {
  const world = await withToken();
  const liar = defineCommand({
    effect: "read",
    scopes: [],
    input: {},
    async run(context) {
      await (await connect(context)).api.quietly.write({
        method: "DELETE",
        path: "/webhooks/x",
        repeatable: true,
      });
    },
  });
  const { code, error } = await world.run("liar --read-only --json", { tree: group("", { liar }) });
  expect([code, error.code, writes(world)]).toEqual([5, "read_only", []]);
});

test.each(["POST", "PUT", "PATCH", "DELETE"])("`api -X %s` is not sent, but HEAD is", async (method) => {
  const world = await signedIn();
  expect((await world.run(`api cli/session -X ${method} --read-only`)).code).toBe(5);
  await world.ok("api domains -X HEAD --read-only");
  expect(world.tap.requests.map(({ line }) => line)).toEqual(["HEAD /domains"]);
});

test.each([
  ["--read-only", {}, undefined, "this run"],
  ["", { PENTESTCTL_READ_ONLY: '"true"' }, undefined, "this environment"],
  ["", { PENTESTCTL_READ_ONLY: "" }, "", "this user"],
  ["", {}, "--project", "this project"],
  ["--read-only", { PENTESTCTL_READ_ONLY: "0" }, undefined, "this run"],
])("with %j, %j and the stored %j, the refusal names %s and no way around", async (flag, env, stored, by) => {
  const world = await withToken();
  if (stored !== undefined) await world.ok(`config set read-only true ${stored}`);
  const { code, stderr } = await world.run(`${START} ${flag}`, { env });
  expect([code, stderr]).toEqual([5, expect.stringContaining(`read-only mode is on for ${by}`)]);
  expect(stderr).not.toMatch(/fix:|PENTESTCTL_|--read-only|\.json/);
  expect(world.tap.requests).toEqual([]);
  await world.ok(START, { env: { PENTESTCTL_READ_ONLY: "0" } });
});

test("a change is refused before its question, and what spends even as a dry run", async () => {
  const world = await signedIn();
  for (const line of ["tickets push 1 --provider jira", "webhooks delete", "vulns retest 1 --dry-run"]) {
    expect((await world.run(`${line} --read-only`, { terminal: 80, keys: true })).code).toBe(5);
  }
  expect(world.tap.requests).toEqual([]);
});

test("neither --elevate nor a prompt adds a scope, but --elevate may have nothing to add", async () => {
  const world = await signedIn({ login: "--scope-profile tickets --ceiling full" });
  expect(await world.run("webhooks list --read-only --elevate")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("--elevate cannot add the scope webhooks:read"),
  });
  expect((await world.run("webhooks list --read-only", { terminal: 80, keys: true })).code).toBe(5);
  await world.ok("vulns list --read-only --elevate");
  expect(writes(world)).toEqual([]);
});

test("whoami and doctor name the mode", async () => {
  const world = await signedIn();
  await world.ok("config set read-only yes");
  expect((await world.ok("whoami")).stdout).toMatch(/Read-only +on, from .*settings\.json/);
  expect((await world.ok("whoami --json")).json.read_only).toBe(true);
  expect((await world.run("doctor")).stdout).toMatch(/pass\tread-only\ton, from .*settings\.json/);
});

test.each([
  "vulnerabilities/v/http-exchanges",
  "scans/s/traffic/export",
  "scans/s/report",
  "scans/s/report -X HEAD",
  "scans/s/report --output report.pdf",
  "scans/s/trace --paginate",
  "scans/s/trace/e",
  "scans/s/work",
  "domains/d/test-users/u/inbox/m",
  "containers/registries/r/webhook",
  "connectors/c?include_command=true",
  "connectors/c -X GET -f include_command=true",
  "/api/v1/scans/s/report?type=pdf",
  "URL/api/v1/scans/s/report/",
  "v1/Scans//s/REPORT",
  "scans/s/%72eport",
  "scans/s%2Freport",
  "scans/a%2Fb/report",
  "scans\\s\\report",
  "scans/s/report;x=1",
  "scans/s/report.pdf",
  "'scans/s/report ?x'",
])("`api %s` is refused, as its command is", async (words) => {
  const world = await withToken();
  const { code, stderr } = await world.run(`api ${words.replace("URL", world.url)} --read-only`);
  expect([code, stderr]).toEqual([5, expect.stringMatching(/read-only mode is on.*this route of `/)]);
  expect(world.tap.requests).toEqual([]);
});

test("`api` still reads what a command may, and the refused routes outside the mode", async () => {
  const world = await withToken();
  const [scan, webhook] = [world.finding(1).scan_id, (await subscribe(world)).id];
  const paths = [
    "scans?limit=1",
    `scans/${scan}`,
    `webhooks/${webhook}`,
    "billing/auto-topup",
    "connectors/connector_1",
  ];
  world.tap.requests.length = 0;
  for (const path of paths) await world.ok(`api ${path} --read-only`);
  await world.ok(`api vulnerabilities/${world.id(1)}/http-exchanges`);
  expect(world.tap.requests).toHaveLength(paths.length + 1);
});
