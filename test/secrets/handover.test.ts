import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { refused } from "../support/refused.ts";
import { actThenDrop, rewrite } from "../support/servers.ts";
import { everythingIn, signedIn, subscribe, withToken, words } from "../support/world.ts";

const CREATE = "webhooks create --url https://a.example --events '*'";
const secretOf = (world) => world.acme.webhooks.at(-1).meta.secret;
const read = (path) => readFileSync(path, "utf8");

test("a pipe gets the secret alone, a terminal sees it once, JSON has it among the fields", async () => {
  const world = await signedIn();
  const piped = await world.ok(CREATE);
  expect(piped.stdout).toBe(secretOf(world));
  expect(piped.stderr).not.toContain(secretOf(world));
  const seen = await world.ok(CREATE.replace("a.example", "b.example"), { terminal: 40 });
  expect((seen.stdout + seen.stderr).split(secretOf(world))).toHaveLength(2);
  const { json } = await world.ok(`${CREATE.replace("a.example", "c.example")} --json`);
  expect(json).toMatchObject({ url: "https://c.example", secret: secretOf(world) });
  expect((await world.ok(`webhooks secret ${json.id}`)).stdout).toBe(json.secret);
});

test("with --secret-file it is in a 0600 file and nowhere else, and the stored copy of the old one goes", async () => {
  const world = await signedIn();
  const { id } = await subscribe(world);
  symlinkSync(world.file("real", "old"), world.file("link"));
  const { stdout, stderr } = await world.ok(
    `webhooks rotate ${id} --yes --json --secret-file ${world.file("link")}`,
  );
  expect([read(world.file("real")), statSync(world.file("real")).mode & 0o777]).toEqual([
    secretOf(world),
    0o600,
  ]);
  expect(lstatSync(world.file("link")).isSymbolicLink()).toBe(true);
  expect(stdout + stderr + [...world.keychain.entries.values()]).not.toContain(secretOf(world));
  expect((await world.run(`webhooks secret ${id}`)).code).toBe(6);
});

test("--secret-cmd gets it on stdin, only after success, and cannot leak it through its output", async () => {
  const world = await withToken();
  const flag = `--secret-cmd 'tee ${world.file("out")}'`;
  expect((await world.run(`webhooks rotate wh_missing --yes ${flag}`)).code).toBe(6);
  expect(existsSync(world.file("out"))).toBe(false);
  const { stdout, stderr } = await world.ok(`${CREATE} ${flag}`);
  expect(read(world.file("out"))).toBe(secretOf(world));
  expect(stdout + stderr).not.toContain(secretOf(world));
});

test.each([
  [
    "a folder that does not exist",
    "folder does not exist",
    (world) => `--secret-file ${world.file("no/such")}`,
  ],
  ["a folder", "it is a folder", (world) => `--secret-file ${world.folder}`],
  [
    "a file with content",
    "already has content",
    (world) => `--secret-file ${world.file("full", "precious")}`,
  ],
  ["a name for stdout", "not a regular file", () => "--secret-file /dev/stdout"],
  ["a device", "not a regular file", () => "--secret-file /dev/null"],
  ["a --jq that does not compile", "--jq does not compile", () => "--jq '.['"],
  [
    "a --secret-cmd that is no command",
    'no command "vaultt"',
    () => "--secret-cmd 'vaultt kv put secret/hook value=-'",
  ],
  [
    "a --secret-cmd that is no command, behind a variable",
    'no command "vaultt"',
    () => "--secret-cmd 'A=1 vaultt|cat'",
  ],
  [
    "a --secret-cmd that cannot be executed",
    "--secret-cmd cannot run",
    (world) => `--secret-cmd ${world.file("plain", "cat")}`,
  ],
  ["a --secret-cmd with an open quote", "--secret-cmd cannot run", () => `--secret-cmd 'cat > "out'`],
  ["two places", "--secret-file and --secret-cmd", () => "--secret-file x --secret-cmd y"],
  ["stdout shared with JSON", "cannot share stdout", () => "--secret-file - --json"],
])("%s is found before any request", async (_, cause, flags) => {
  const world = await withToken();
  expect(await world.run(`${CREATE} ${flags(world)}`)).toMatchObject(refused(cause));
  expect(world.tap.requests).toEqual([]);
});

test("--secret-file in a folder that does not exist rotates nothing", async () => {
  const world = await withToken();
  const { id, secret } = await subscribe(world);
  expect(await world.run(`webhooks rotate ${id} --yes --secret-file ${world.file("no/such")}`)).toMatchObject(
    refused("folder does not exist"),
  );
  expect(secretOf(world)).toBe(secret);
});

test("under CI, plain output needs --secret-file -", async () => {
  const world = await withToken();
  const env = { CI: "true" };
  expect(await world.run(CREATE, { env })).toMatchObject(refused("under CI"));
  expect(world.acme.webhooks).toEqual([]);
  expect((await world.ok(`${CREATE} --secret-file -`, { env })).stdout).toBe(secretOf(world));
});

test.each([
  ["a failed command", "--secret-cmd 'exit 3'", {}],
  ["a failed stage of a pipeline", "--secret-cmd '(cat; exit 3) | tail'", {}],
  ["a later command that does not exist", "--secret-cmd 'cat | no-such-program'", {}],
  ["a command that does not read it", "--secret-cmd 'true | cat'", {}],
  ["a --jq whose error quotes it", "--jq .secret|fromjson", {}],
  ["a closed pipe", "", { stdoutFails: "EPIPE" }],
  ["a full disk", "--json", { stdoutFails: "ENOSPC" }],
  ["the null device", "", { discarded: true }],
  ["a --jq that drops it", "--jq .id", {}],
  ["a --jq that fails", "--jq .id.x", {}],
])("after %s the secret is in a recovery file, and the exit is 1", async (_, flags, options) => {
  const world = await withToken();
  const { code, stderr } = await world.run(`${CREATE} ${flags}`, options);
  const path = stderr.match(/saved in (\S+\.secret)/)[1];
  expect([code, read(path), statSync(path).mode & 0o777]).toEqual([1, secretOf(world), 0o600]);
  expect(path.startsWith(world.config)).toBe(true);
  expect(stderr).not.toContain(secretOf(world));
});

test("without bash, a failed stage still fails or its pipeline is refused, and a quoted | is none", async () => {
  const world = await withToken();
  for (const program of ["cat", "grep"]) symlinkSync(which.sync(program), world.file(program));
  const create = (command) =>
    world.run([...words(CREATE), "--secret-cmd", command], { env: { PATH: world.folder } });
  const hasPipefail = spawnSync("/bin/sh", ["-o", "pipefail", "-c", ":"]).status === 0;
  expect(await create("(cat; exit 3) | cat")).toMatchObject(
    hasPipefail ? { code: 1 } : refused("only the last stage"),
  );
  world.acme.webhooks.length = 0;
  expect((await create(`grep -E 'whsec|x' || grep "a|b"`)).code).toBe(0);
});

test("--secret-cmd can open /dev/stdin, and may leave a helper running", async () => {
  const world = await withToken();
  await world.ok(`${CREATE} --secret-cmd 'cp /dev/stdin ${world.file("out")}; sleep 2 &'`);
  expect(read(world.file("out"))).toBe(secretOf(world));
});

test("a printed command keeps the flags that chose the platform and the token", async () => {
  const world = await withToken();
  const { id } = await subscribe(world);
  const flags = `--base-url ${world.url} --token-file ${world.file("token", world.token)}`;
  const { stderr } = await world.run(`webhooks rotate ${id} --yes --secret-cmd false ${flags}`);
  expect(stderr).toMatch(new RegExp(`webhooks resend ${id} --failed --since \\S+ --wait --yes ${flags}\n`));
});

test("a rotation keeps a copy of a file that held something else, and none of its own old secret", async () => {
  const world = await withToken();
  const rotate = `webhooks rotate ${(await subscribe(world)).id} --yes --secret-file ${world.file("slip", "another_token")}`;
  expect(read((await world.ok(rotate)).stderr.match(/is kept in (\S+)/)[1])).toBe("another_token");
  expect((await world.ok(rotate)).stderr).not.toContain("is kept in");
});

test.each([
  [
    "the credential may not read the webhook",
    (world) => world.useToken(world.sandbox.issue("service", ["webhooks:write"])),
  ],
  [
    "the prefix is that of every secret",
    (world) => Object.assign(world.acme.webhooks[1], { secret_prefix: "whsec_..." }),
  ],
])("a rotation keeps a copy of another webhook's secret where %s", async (_, arrange) => {
  const world = await withToken();
  const [a, b] = [await subscribe(world), await subscribe(world, "https://b.example")];
  arrange(world);
  const { stderr } = await world.ok(
    `webhooks rotate ${b.id} --yes --secret-file ${world.file("a", a.secret)}`,
  );
  expect(read(stderr.match(/is kept in (\S+)/)[1])).toBe(a.secret);
});

test("a file that gains content during the request is not overwritten", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, () => void world.file("late", "precious"));
  expect(await world.run(`${CREATE} --secret-file ${world.file("late")}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("recovered-"),
  });
  expect(read(world.file("late"))).toBe("precious");
});

test("Ctrl-C waits for a request that is on its way", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, () => create.interrupt());
  const create = world.start(`${CREATE} --secret-cmd 'cat > ${world.file("out")}'`);
  expect((await create.done).code).toBe(0);
  expect(read(world.file("out"))).toBe(secretOf(world));
});

test("a lost create is sent once, is told apart from an older webhook, and its fix repairs it", async () => {
  const world = await withToken();
  await subscribe(world, "https://a.example", "--events '*' --business-unit retail");
  world.tap.on(/^POST/, actThenDrop);
  const failed = await world.run(`${CREATE} --secret-file ${world.file("out")}`);
  expect([failed.code, world.acme.webhooks.length]).toEqual([8, 2]);
  expect(failed.fix).toContain(`webhooks rotate ${world.acme.webhooks[1].id}`);
  await world.follow(failed);
  expect(read(world.file("out"))).toBe(secretOf(world));
});

test("a lost rotation is sent once, the outdated copy is not handed out, and its fix repairs it", async () => {
  const world = await signedIn();
  const { id } = await subscribe(world);
  world.tap.on(/^PATCH/, actThenDrop, 1);
  const failed = await world.run(`webhooks rotate ${id} --yes`);
  expect(failed).toMatchObject({ code: 8, stderr: expect.stringContaining("was rotated") });
  expect(world.tap.seen(/^PATCH/)).toHaveLength(1);
  expect(await world.run(`webhooks secret ${id}`)).toMatchObject({ code: 1, stdout: "" });
  await world.follow(failed);
  expect((await world.ok(`webhooks secret ${id}`)).stdout).toBe(secretOf(world));
});

test.each([
  ["flat", ({ webhook, secret }) => ({ ...webhook, secret })],
  ["nested", ({ webhook, secret }) => ({ webhook: { ...webhook, secret } })],
  ["bare", ({ secret }) => ({ secret })],
])("a %s answer gives up its secret too", async (_, shape) => {
  const world = await signedIn();
  world.tap.on(/^POST/, rewrite(shape));
  expect((await world.ok(CREATE)).stdout).toBe(secretOf(world));
});

test("what the user left out is no failure and makes no file, if the account keeps the secret", async () => {
  const world = await signedIn();
  const id = (await world.ok(`${CREATE} --jq .id`)).stdout.trim();
  expect((await world.ok(`webhooks secret ${id}`)).stdout).toBe(secretOf(world));
  await world.ok(`webhooks rotate ${id} --yes --jq .id`);
  const failed = await world.run(`webhooks rotate ${id} --yes`, { stdoutFails: "ENOSPC" });
  expect([failed.code, (await world.follow(failed)).stdout]).toEqual([1, secretOf(world)]);
  expect(everythingIn(world.folder)).not.toContain("whsec_");
});

test("doctor lists the recovery files that remain", async () => {
  const world = await withToken();
  const path = (await world.run(`${CREATE} --jq .id`)).stderr.match(/saved in (\S+\.secret)/)[1];
  const { json, stdout } = await world.run("doctor --json");
  expect(json.find(({ check }) => check === "recovery files")).toMatchObject({
    status: "warn",
    detail: expect.stringContaining(path),
  });
  expect(stdout).not.toContain(secretOf(world));
});

test("an answer in which no secret can be found is saved whole", async () => {
  const world = await withToken();
  world.tap.on(
    /^POST/,
    rewrite(({ secret }) => ({ data: { signing_key: secret } })),
  );
  const { code, stderr } = await world.run(CREATE);
  expect([code, read(stderr.match(/saved in (\S+\.secret)/)[1])]).toEqual([
    8,
    expect.stringContaining(secretOf(world)),
  ]);
  expect(stderr).not.toContain(secretOf(world));
});

test.each([
  "cd / && cat >/dev/null",
  "f() { cat; }; f",
  "if true; then cat; fi",
  "A=1 cat",
  "$READER",
  "(cat)",
  "cat | tail",
])("the command `%s` is not taken for a typing mistake", async (command) => {
  const world = await withToken();
  await world.ok(`${CREATE} --secret-cmd '${command}'`, { env: { READER: "cat" } });
});
