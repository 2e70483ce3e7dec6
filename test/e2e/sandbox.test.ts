import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { closedPort, recorder, send } from "../support/servers.ts";
import { BIN, machine, subscribe, until } from "../support/world.ts";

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
  ["--auth service --scopes vulnerabilities:read,integrations:read", 0],
  ["--scopes vulnerabilities:read", 5],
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

/** A spawned sandbox, and a machine that calls it with the key that has every scope. */
async function spawned(command, flags) {
  const world = await installed();
  const rest = command === "run" ? "-- sleep 600" : flags.includes("--port") ? "" : "--port 0";
  const sandbox = world.spawn(`exec pentestctl sandbox ${command} ${flags} ${rest}`, {
    TMPDIR: world.folder,
  });
  const [url] = await until(() => (sandbox.stdout + sandbox.stderr).match(/http:\/\/127\.0\.0\.1:\d+/));
  // Every sandbox is seeded with the same tokens.
  const { tokens } = world.sandbox;
  const here = machine();
  Object.assign(here.env, { PENTESTCTL_BASE_URL: url, PENTESTCTL_TOKEN: tokens.admin.meta.secret });
  return Object.assign(here, { sandbox, url, tokens });
}

describe.each(["start", "run"])("in `sandbox %s`", (command) => {
  test("--port, --findings and --quirk shape what is served", async () => {
    const port = await closedPort();
    const here = await spawned(command, `--port ${port} --findings 2 --quirk prefixed-numbers`);
    expect(here.url).toBe(`http://127.0.0.1:${port}`);
    expect((await here.ok("vulns list --jq .[].display_number")).stdout).toBe("VULN-2\nVULN-1\n");
  });

  test("--role and --plan are those of the first workspace", async () => {
    const here = await spawned(command, "--role viewer --plan pro");
    const env = { PENTESTCTL_TOKEN: here.tokens.personal.meta.secret };
    expect((await here.ok("workspaces list --jq .[0].role", { env })).stdout).toBe("viewer\n");
    expect(await here.run("assets update admin.acme.example --business-unit retail")).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("Enterprise plan"),
    });
  });

  test("--latency holds answers back", async () => {
    const here = await spawned(command, "--latency 10m");
    expect(await here.run("webhooks list --timeout 0.2")).toMatchObject({
      code: 7,
      stderr: expect.stringContaining("did not answer within"),
    });
  });

  test("--fail-rate fails some requests, and --seed picks which", async () => {
    const answered = async (seed) => {
      const { url } = await spawned(command, `--fail-rate 0.5 --seed ${seed}`);
      const pattern = [];
      for (let count = 0; count < 16; count++) {
        const answer = await send(`${url}/api/v1/webhooks`, { method: "GET" }).catch(() => undefined);
        pattern.push(answer?.status === 401);
      }
      return pattern;
    };
    const first = await answered(7);
    expect(new Set(first)).toEqual(new Set([true, false]));
    expect(await answered(7)).toEqual(first);
    expect(await answered(8)).not.toEqual(first);
  });

  test("--duplicates sends a delivery twice", async () => {
    const [here, receiver] = [await spawned(command, "--duplicates"), await recorder()];
    await here.ok(`webhooks test ${(await subscribe(here, receiver.url)).id}`);
    await until(() => receiver.got.length === 2);
    expect(receiver.got[1].envelope).toEqual(receiver.got[0].envelope);
  });

  test("--speed 0.01 puts a retry off a hundred times as long", async () => {
    const [here, receiver] = [await spawned(command, "--speed 0.01"), await recorder()];
    receiver.status = 500;
    const { id } = await subscribe(here, receiver.url);
    await here.ok(`webhooks test ${id}`);
    const { created_at, next_attempt_at } = await until(async () =>
      (await here.ok(`webhooks deliveries ${id} --json`)).json.find(
        (one) => one.attempts > 0 && one.next_attempt_at > one.created_at,
      ),
    );
    expect(Date.parse(next_attempt_at) - Date.parse(created_at)).toBeGreaterThanOrEqual(100_000);
  });

  test("--resend-same-id keeps the id of a resent delivery", async () => {
    const [here, receiver] = [await spawned(command, "--speed 1000 --resend-same-id"), await recorder()];
    receiver.status = 500;
    const { id } = await subscribe(here, receiver.url);
    await here.ok(`webhooks test ${id}`);
    const [failed] = await until(
      async () => (await here.ok(`webhooks deliveries ${id} --status failed`)).rows[0],
    );
    const tries = receiver.got.length;
    receiver.status = 200;
    await here.ok(`api webhooks/${id}/deliveries/${failed}/resend -X POST`);
    const resent = await until(() => receiver.got[tries]);
    expect(resent.headers["x-service-delivery"]).not.toBe(failed);
    expect(resent.envelope.id).toBe(receiver.got[0].envelope.id);
  });
});

test.each(["personal", "service"])("`sandbox start --auth %s` suggests that token", async (kind) => {
  const { sandbox, tokens } = await spawned("start", `--auth ${kind}`);
  const [suggested] = await until(() => sandbox.stderr.match(/(export|pentestctl login) .*\n/));
  expect(suggested).toContain(`PENTESTCTL_TOKEN=${tokens[kind].meta.secret}\n`);
});

test("the demo runs to its end and leaves nothing behind", async () => {
  const world = await installed();
  mkdirSync(world.file("tmp"));
  const demo = `pentestctl sandbox run --auth none --speed 20 -- node ${join(BIN, "../../scripts/demo.mjs")}`;
  const { code, stdout, stderr } = await world.sh(demo, { TMPDIR: world.file("tmp") });
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(
    /Would create[\s\S]*Would update[\s\S]*lacks the scope[\s\S]*webhook\.test[\s\S]*Rotated[\s\S]*gate failed[\s\S]*1 created[\s\S]*2 skipped[\s\S]*Left out[\s\S]*Saved report/,
  );
  expect([world.tap.requests, readdirSync(world.file("tmp"))]).toEqual([[], []]);
});
