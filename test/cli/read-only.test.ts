import { expect, test } from "vitest";
import { defineCommand } from "../../src/cli/command.ts";
import { group } from "../../src/cli/group.ts";
import { connect } from "../../src/cli/session.ts";
import { signedIn, withToken } from "../support/world.ts";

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
  ["--read-only", {}, undefined, "leave out --read-only"],
  ["", { PENTESTCTL_READ_ONLY: '"true"' }, undefined, "unset PENTESTCTL_READ_ONLY"],
  ["", { PENTESTCTL_READ_ONLY: "" }, "", "set PENTESTCTL_READ_ONLY=0"],
  ["", {}, "--project", "set PENTESTCTL_READ_ONLY=0"],
  ["--read-only", { PENTESTCTL_READ_ONLY: "0" }, undefined, "leave out --read-only"],
])("with %j, %j and the stored %j, the fix is to %s", async (flag, env, stored, fix) => {
  const world = await withToken();
  if (stored !== undefined) await world.ok(`config set read-only true ${stored}`);
  expect(await world.run(`${START} ${flag}`, { env })).toMatchObject({
    code: 5,
    fix: expect.stringContaining(fix),
  });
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

test("`scopes set read-only` points to the mode, and whoami and doctor name it", async () => {
  const world = await signedIn();
  expect((await world.ok("scopes set read-only")).stderr).toMatch(/still spends credits.*--read-only/);
  expect((await world.ok("scopes set tickets")).stderr).not.toContain("--read-only");
  await world.ok("config set read-only yes");
  expect((await world.ok("whoami")).stdout).toMatch(/Read-only +on, from .*settings\.json/);
  expect((await world.ok("whoami --json")).json.read_only).toBe(true);
  expect((await world.run("doctor")).stdout).toMatch(/pass\tread-only\ton, from .*settings\.json/);
});
