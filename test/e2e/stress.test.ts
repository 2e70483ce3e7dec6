import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { delivery, SECRET } from "../support/listener.ts";
import { installed, testWith } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { recorder, send } from "../support/servers.ts";
import { subscribe, until } from "../support/world.ts";

/** Leaves 14 bytes of room in the file `f`, and appends the command's output to it. */
const nearlyFull = (command) => `head -c 1010 /dev/zero >f; (ulimit -f 1; exec pentestctl ${command} >>f)`;

describe("a short write", () => {
  test("of a token is exit 1, with a recovery file", async () => {
    const world = await installed();
    const { code, stderr } = await world.sh(nearlyFull("tokens create --name x"));
    expect(code).toBe(1);
    expect(readFileSync(stderr.match(/saved in (\S+)/)[1], "utf8")).toBe(
      world.sandbox.platform.tokens.at(-1).meta.secret,
    );
  });

  test.each([
    "--version",
    "--help",
    "scans list --json",
    "vulns get 1",
    "vulns list --limit 1",
    "scans wait scan_5f3c6102 --fail-on critical --json",
    "scans sarif scan_c104e751",
    "api vulnerabilities",
    "completion bash",
  ])("of `%s` is exit 1", async (command) => {
    const world = await installed({ findings: 0 });
    world.tap.on(/vulnerabilities\/1$/, { json: { id: "1", title: "A title that is long enough" } });
    world.tap.on(/limit=1$/, {
      json: { items: [{ id: "an_id_that_is_long_enough" }], meta: { total_items: 1 } },
    });
    expect(await world.sh(nearlyFull(command))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot write the output"),
    });
  });

  test("of an event is not answered with 200", async () => {
    const world = await installed();
    const listen = world.spawn(nearlyFull("webhooks listen --port 0 --count 1"), {
      PENTESTCTL_WEBHOOK_SECRET: SECRET,
    });
    const [url] = await until(() => listen.stderr.match(/http:\S+\d/));
    expect([(await send(url, delivery(Date.now()))).status, (await listen.done).code]).toEqual([502, 1]);
  });

  test("of a stored file leaves the old one whole", async () => {
    const world = await installed({ token: false });
    await world.login("--scope-profile full --storage file");
    const secrets = [];
    for (let count = 0; count < 5; count++)
      secrets.push(await subscribe(world, `https://a.example/${count}`));
    await world.sh("ulimit -f 1; pentestctl webhooks create --url https://a.example --events '*'");
    for (const { id, secret } of secrets)
      expect((await world.ok(`webhooks secret ${id}`)).stdout).toBe(secret);
  });

  test("of a secret file is found before the request", async () => {
    const world = await installed();
    expect(await world.sh("ulimit -f 0; pentestctl tokens create --name x --secret-file s")).toMatchObject(
      refused("cannot write the secret to s"),
    );
    expect(world.tap.requests).toEqual([]);
  });
});

testWith(
  ["script"],
  "a terminal of no width is taken for one of 80 columns, while a spinner turns",
  async () => {
    const world = await installed();
    const { id } = await subscribe(world);
    // `head` and `timeout` only end a tool that prints without end.
    const rotate = world.spawn(
      `script -qec 'timeout -s KILL 20 pentestctl webhooks rotate ${id} --yes' /dev/null </dev/null | stdbuf -o0 head -c 100000`,
      { TERM: "xterm" },
    );
    world.tap.on(
      /^PATCH/,
      async () =>
        void (await until(
          () => rotate.stdout.split("Waiting for").length > 3 || rotate.stdout.length > 50_000,
        )),
    );
    expect((await rotate.done).stdout).toContain(world.acme.webhooks[0].meta.secret);
  },
);

describe("a config folder that cannot be written", () => {
  test.each(["/proc/pentestctl", "/sys", "/dev/null/pentestctl"])(
    "%s stops a login before it asks for a code",
    async (folder) => {
      const world = await installed({ token: false });
      const line = `timeout -s KILL 15 pentestctl login --base-url ${world.url} --storage file`;
      expect(await world.sh(line, { PENTESTCTL_CONFIG_DIR: folder })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(folder),
      });
      expect(world.tap.requests).toEqual([]);
    },
  );

  test.each(["logout", "workspaces use Globex", "webhooks resend wh_1 delivery_1"])(
    "stops `%s` before it changes anything",
    async (command) => {
      const world = await installed({ token: false });
      await world.login("--scope-profile full --storage file");
      world.tap.requests.length = 0;
      expect(await world.sh(`ulimit -f 0; pentestctl ${command} 2>&1 | cat; exit $PIPESTATUS`)).toMatchObject(
        {
          code: 1,
          stdout: expect.stringContaining("cannot write"),
        },
      );
      expect(world.tap.seen(/^(POST|PATCH|DELETE)/)).toEqual([]);
    },
  );
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"])(
  "%s during the last poll of a second login waits for the token",
  async (signal) => {
    const world = await installed({ token: false });
    await world.login("--storage file");
    const login = world.spawn(`exec pentestctl login --base-url ${world.url}`);
    world.tap.on(/poll$/, async ({ pass }) => {
      for (const request of world.sandbox.platform.deviceRequests.values()) request.state = "approved";
      const answer = await pass();
      login.kill(signal);
      await world.sh("sleep 0.2");
      return answer;
    });
    expect((await login.done).code).toBe(0);
    await world.ok("whoami");
  },
);

test("a resend that was killed on its way is unknown, and its fix sends it", async () => {
  const [world, receiver] = await Promise.all([installed({ speed: 1000 }), recorder()]);
  const { id } = await subscribe(world, receiver.url);
  const log = world.acme.webhooks[0].meta.deliveries;
  receiver.status = 500;
  await world.ok(`webhooks test ${id}`);
  await until(() => log[0].status === "failed");
  receiver.status = 200;

  const line = `webhooks resend ${id} --failed --since 1h --yes`;
  world.tap.on(/resend$/, () => killed.kill("SIGKILL") && "handled", 1);
  const killed = world.spawn(`exec pentestctl ${line}`);
  await killed.done;
  expect((await world.ok(`${line} --dry-run`)).stderr).toContain("it is unknown whether");
  const { code, rows, fix } = await world.run(line);
  expect([code, rows[0][1], log.length]).toEqual([8, "unknown", 1]);
  await world.follow({ fix: fix.split("by name: ")[1] });
  expect([log.length, (await world.run(line)).code]).toEqual([2, 0]);
});
