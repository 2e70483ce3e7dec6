import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { listener } from "../support/listener.ts";
import { installed } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { recorder } from "../support/servers.ts";
import { machine, subscribe, withToken } from "../support/world.ts";

describe("lists and choices", () => {
  test.each(["1, 2, 3", "'1 2 3'", "1 , 2 ,3", "'1, 2' 3", '"1","2","3"'])(
    "%s is three findings",
    async (typed) => {
      const world = await withToken();
      const { json } = await world.ok(`tickets preview ${typed} --provider jira --json`);
      expect(json.map((item) => item.vulnerability_id)).toEqual([1, 2, 3].map(world.id));
    },
  );

  test.each(["1,,2", "1,", ",1", '""'])("%s has a gap, as from an unset variable", async (typed) => {
    expect(await (await withToken()).run(`vulns update ${typed} --status fixed`)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/empty/),
    });
  });

  test.each(["'In Progress'", "in-progress", "'fixed, In Progress'", "'fixed in progress'", '"in_progress"'])(
    "--status %s finds what is in progress",
    async (typed) => {
      const world = await withToken();
      expect((await world.ok(`vulns list --status ${typed}`)).stdout).toContain(world.id(2));
    },
  );

  test("a status of two words can be set, and with it --reason is the note", async () => {
    const world = await withToken();
    await world.ok("vulns update 3 --status 'Not Affected' --reason FP");
    expect(world.tap.seen(/^PATCH/)[0].json()).toEqual({ status: "not_affected", note: "FP" });
    expect(await world.run("vulns update 3 --status fixed --note A --reason B")).toMatchObject(
      refused(/--severity.*--reason|--reason.*--severity/),
    );
  });
});

describe("durations", () => {
  test.each([
    "vulns list --from 3M",
    "scans list --to 3M2h",
    "scans wait x --max-wait 90M",
    "whoami --timeout 1M",
  ])("`%s` may mean months", async (line) => {
    expect(await (await withToken()).run(line)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("months"),
    });
  });

  test.each([
    ["50ms", "0.05 s"],
    ["0.05s", "0.05 s"],
    [".05", "0.05 s"],
  ])("--timeout %s is %s", async (typed, limit) => {
    const world = await withToken();
    world.tap.on(/./, "handled");
    expect((await world.run(`vulns list --timeout ${typed}`)).stderr).toContain(`within ${limit}`);
  });

  test("every flag that takes one takes the same", async () => {
    const world = await withToken();
    await world.ok("tokens create --name a --expires-in-days 2w --timeout 1m30s");
    expect(world.tap.seen(/^POST/)[0].json().expires_in_days).toBe(14);
    expect((await world.run("tokens create --name a --expires-in-days 36h")).stderr).toContain("whole days");
    await world.ok("sandbox run --latency 1s -- true");
  });
});

describe("a flag without its value", () => {
  test.each([
    ["vulns update 3 --status fixed --note --version", "--note=--version"],
    ["vulns update 3 --status fixed --note --help", "--note=--help"],
    ["vulns update 3 --status fixed --note --json", "--note=--json"],
    ["--account --version", "--account=--version"],
    ["api domains -f --debug a=b", "--raw-field=--debug"],
  ])("`%s` is exit 2, and suggests %s", async (line, fix) => {
    const { code, stdout, stderr } = await (await withToken()).run(line);
    expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining(fix)]);
  });

  test("and that suggestion works", async () => {
    const world = await withToken();
    await world.ok("vulns update 3 --note=--version");
    expect(world.tap.seen(/^PATCH/)[0].json()).toEqual({ note: "--version" });
  });
});

test("`sandbox run` needs no --, and leaves the command its own flags", async () => {
  const world = await installed();
  const { code, stdout } = await world.sh(
    "pentestctl sandbox run --auth service pentestctl vulns list --limit 1 --json",
  );
  expect([code, JSON.parse(stdout).length]).toEqual([0, 1]);
});

describe("addresses", () => {
  const env = { PENTESTCTL_WEBHOOK_SECRET: "whsec_test" };

  test("a receiver on loopback needs no scheme", async () => {
    const [world, receiver] = await Promise.all([withToken(), recorder()]);
    const bare = `${receiver.url.replace("http://127.0.0.1", "localhost")}/hook`;
    await world.ok(`webhooks trigger scan.failed --to ${bare}`, { env });
    expect((await world.run(`webhooks check ${bare}`, { env })).code).toBe(3);
    const listen = await listener(world, `--json --forward-to ${bare}`);
    expect([await listen.post({ id: "last" }), receiver.got.at(-1).envelope.id]).toEqual([200, "last"]);
    expect((await subscribe(world, bare)).url).toBe(`http://${bare}`);
  });

  test.each([
    "hooks.example.com/a",
    "'https://a.example https://b.example'",
    "https://a.example,https://b.example",
    "'https://a.example/x\ny'",
  ])("%j is not one receiver", async (typed) => {
    const world = await withToken();
    expect(await world.run(`webhooks create --url ${typed} --events '*'`)).toMatchObject(
      refused("--url takes one URL"),
    );
    expect(world.tap.requests).toEqual([]);
  });

  test("variables may arrive in the quotes of an env file", async () => {
    const world = await withToken();
    const quoted = {
      BASE_URL: `"${world.url}"`,
      WORKSPACE: "'org_acme'",
      HEADER_PREFIX: '"X-Service"',
      DEBUG: '"false"',
    };
    const env = Object.fromEntries(
      Object.entries(quoted).map(([name, value]) => [`PENTESTCTL_${name}`, value]),
    );
    expect((await world.ok("vulns list", { env })).stderr).toBe("");
  });
});

describe("~ is the home folder", () => {
  test("in a file's flag", async () => {
    const world = await withToken();
    world.file("t", world.token);
    const env = { HOME: world.folder };
    await world.ok(
      "webhooks create --url https://a.example --events '*' --token-file=~/t --secret-file=~/s",
      { env },
    );
    await world.ok("scans sarif scan_c104e751 --output=~/o", { env });
    expect([readFileSync(world.file("s"), "utf8"), existsSync(world.file("o"))]).toEqual([
      world.acme.webhooks[0].meta.secret,
      true,
    ]);
  });
});

test.each([
  "PENTESTCTL_WEBHOOK_SECRET=",
  "export SECRET=\n",
  "S3_HOOK=",
  "webhookSecret=",
  "secret:",
  "Bearer",
  "null\n",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is what an unexpanded variable looks like
  "${WEBHOOK_SECRET}",
  '{"secret":"whsec_a"}',
])("a secret file that holds %j is exit 2", async (content) => {
  const [here, receiver] = [machine(), await recorder()];
  const result = await here.run(
    `webhooks trigger scan.failed --to ${receiver.url} --secret-file ${here.file("s", content)}`,
  );
  expect(result).toMatchObject(refused(/the secret in .* is (empty|a placeholder)/));
  expect(receiver.got).toEqual([]);
});

test.each([
  ["HOOK=whsec_a", "whsec_a"],
  ["SIGNING_VALUE=abc", "abc"],
  ["c2VjcmV0X2tleTE=", "c2VjcmV0X2tleTE="],
])("the secret in %j is %s", async (content, secret) => {
  const [here, receiver] = [machine(), await recorder()];
  await here.ok(`webhooks trigger scan.failed --to ${receiver.url} --secret-file ${here.file("s", content)}`);
  const [{ headers, body }] = receiver.got;
  const signed = `--timestamp ${headers["x-service-timestamp"]} --signature ${headers["x-service-signature"]}`;
  await here.ok(`webhooks verify --body-file ${here.file("b", body)} ${signed}`, {
    env: { PENTESTCTL_WEBHOOK_SECRET: secret },
  });
});

test("the body names the event that `trigger` sends", async () => {
  const [here, receiver] = [machine(), await recorder()];
  const send = `webhooks trigger --to ${receiver.url} --secret-file ${here.file("s", "whsec_a")}`;
  const body = here.file("b", '{"id":"1","event":"scan.paused","data":{}}');
  expect(await here.run(`${send} scan.failed --body-file ${body}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("scan.paused"),
  });
  await here.ok(`${send} --body-file ${body}`);
  await here.ok(`${send} scan.failed --set event=scan.held`);
  expect(receiver.got.map(({ headers }) => headers["x-service-event"])).toEqual(["scan.paused", "scan.held"]);
});
