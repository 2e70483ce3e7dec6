import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { BIN, until } from "../support/world.ts";

test("`sandbox run` keeps a real token and URL away from its command, and passes on the exit code", async () => {
  const world = await installed();
  mkdirSync(world.file("tmp"));
  const script =
    "pentestctl whoami --jq .kind; pentestctl tickets preview 1 --provider jira --jq .[].mode; exit 42";
  const result = await world.sh(`pentestctl sandbox run -- sh -c '${script}'`, {
    TMPDIR: world.file("tmp"),
    PENTESTCTL_ACCOUNT: "real",
  });
  expect(result).toMatchObject({
    code: 42,
    stdout: "device\ncreate\n",
    stderr: expect.stringContaining("simulation"),
  });
  expect([world.tap.requests, readdirSync(world.file("tmp"))]).toEqual([[], []]);
});

test.each([
  ["--auth service", 5],
  ["--auth personal", 5],
  ["--auth service --scope-profile tickets", 0],
  ["--auth none", 4],
])("with `sandbox run %s` a preview exits %i", async (flags, code) => {
  const world = await installed();
  expect(
    (await world.sh(`pentestctl sandbox run ${flags} -- pentestctl tickets preview 1 --provider jira`)).code,
  ).toBe(code);
});

test("a script inside `sandbox run` that exports a real platform again is refused", async () => {
  const world = await installed();
  const result = await world.sh(
    "pentestctl sandbox run -- env PENTESTCTL_BASE_URL=platform.invalid PENTESTCTL_TOKEN=real pentestctl vulns list",
  );
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("nothing is sent") });
});

test("`sandbox start` prints its URL and tokens, refuses a busy port, and ends cleanly", async () => {
  const world = await installed();
  const sandbox = world.spawn("exec pentestctl sandbox start --port 0 --json");
  const { url, tokens } = JSON.parse(await until(() => sandbox.stdout));
  await world.ok("vulns list", { env: { PENTESTCTL_BASE_URL: url, PENTESTCTL_TOKEN: tokens.service } });
  expect(await world.run(`sandbox start --port ${new URL(url).port}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in use"),
  });
  sandbox.kill("SIGTERM");
  expect((await sandbox.done).code).toBe(0);
});

test("the demo runs to its end and leaves nothing behind", async () => {
  const world = await installed();
  mkdirSync(world.file("tmp"));
  const demo = `pentestctl sandbox run --auth none --speed 20 -- node ${join(BIN, "../../scripts/demo.mjs")}`;
  const { code, stdout, stderr } = await world.sh(demo, { TMPDIR: world.file("tmp") });
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(
    /Would create[\s\S]*Would update[\s\S]*lacks the scope[\s\S]*webhook\.test[\s\S]*Rotated[\s\S]*gate failed[\s\S]*2 created[\s\S]*2 skipped/,
  );
  expect([world.tap.requests, readdirSync(world.file("tmp"))]).toEqual([[], []]);
});
