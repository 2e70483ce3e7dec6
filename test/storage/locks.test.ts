import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lock, tryLock } from "../../src/storage/locks.ts";
import { installed } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { signedIn, subscribe, tempFolder, until, withToken } from "../support/world.ts";

const PUSH = "tickets push --all --only create --provider jira --yes";
const WAITING = "Waiting for another pentestctl run";

/** Starts `first`, holds the answer to its write, and lets it go once `second` waits or has ended. */
async function overlap(world, pattern, first, second) {
  let later = null;
  world.tap.on(
    pattern,
    async ({ pass }) => {
      const answer = await pass();
      later = world.start(second);
      await Promise.race([later.done, until(() => later.stderr.includes(WAITING)).catch(() => {})]);
      return answer;
    },
    1,
  );
  return [await world.run(first), await later.done];
}

test("three pushes at once, with no config folder in common, make each ticket and group once", async () => {
  const world = await installed({ findings: 100 });
  const runs = await Promise.all(
    [1, 2, 3].map((run) => world.sh(`pentestctl ${PUSH}`, { PENTESTCTL_CONFIG_DIR: `/dev/null/${run}` })),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  const created = runs.flatMap(({ stdout }) => stdout.match(/\tcreated\t/g) ?? []);
  expect([created.length, world.acme.tickets.size, world.acme.groups.length]).toEqual([100, 100, 2]);
});

test("a killed push blocks nobody, and Ctrl-C ends a wait", async () => {
  const world = await installed({ findings: 4 });
  world.tap.on(/push$/, "handled");
  const holder = world.spawn(`exec pentestctl ${PUSH}`);
  await until(() => world.tap.seen(/push$/).length === 2);
  world.tap.rules.length = 0;
  const [impatient, patient] = [1, 2].map(() => world.spawn(`exec pentestctl ${PUSH}`));
  await until(() => impatient.stderr && patient.stderr);
  expect(impatient.stderr).toContain(WAITING);
  impatient.kill("SIGINT");
  expect((await impatient.done).code).toBe(130);
  holder.kill("SIGKILL");
  expect([(await patient.done).code, world.acme.tickets.size]).toEqual([0, 4]);
});

test("a push that waits for an answer holds up nobody, and leaves alone what was filed meanwhile", async () => {
  const world = await withToken({ findings: 4 });
  const asked = world.start("tickets push --all --provider jira --json", { terminal: 100, keys: true });
  await until(() => asked.stderr.includes("Push 4 findings"));
  await world.ok(PUSH);
  await asked.answer("Push 4 findings", "y\r");
  expect((await asked.done).json.map(({ outcome }) => outcome)).toEqual(Array(4).fill("skipped"));
});

test("another provider, a dry run and a preview do not wait", async () => {
  for (const other of [
    PUSH.replace("jira", "linear"),
    `${PUSH} --dry-run`,
    "tickets preview 1 --provider jira",
  ]) {
    const [, second] = await overlap(await withToken(), /push$/, PUSH, other);
    expect([second.code, second.stderr.includes(WAITING)]).toEqual([0, false]);
  }
});

test("of two rotations at once, the file and the account hold the live secret", async () => {
  const world = await signedIn();
  const { id } = await subscribe(world);
  const rotate = `webhooks rotate ${id} --yes`;
  const toFile = `${rotate} --secret-file ${world.file("s")}`;
  expect((await overlap(world, /^PATCH/, toFile, toFile)).map(({ code }) => code)).toEqual([0, 0]);
  expect(readFileSync(world.file("s"), "utf8")).toBe(world.acme.webhooks[0].meta.secret);
  await overlap(world, /^PATCH/, rotate, rotate);
  expect((await world.ok(`webhooks secret ${id}`)).stdout).toBe(world.acme.webhooks[0].meta.secret);
});

test("of two creates into one file, the second makes nothing", async () => {
  const world = await withToken();
  const create = `webhooks create --url https://a.example --events '*' --secret-file ${world.file("s")}`;
  expect(await overlap(world, /^POST/, create, create.replace("a.example", "b.example"))).toMatchObject([
    { code: 0 },
    refused("already has content"),
  ]);
  expect(world.acme.webhooks.map(({ meta }) => meta.secret)).toEqual([readFileSync(world.file("s"), "utf8")]);
});

test("every path to a file leads to its one turn", async () => {
  const [folder, link] = [tempFolder(), join(tempFolder(), "link")];
  symlinkSync(folder, link, "junction");
  onTestFinished(await lock(join(folder, "new")));
  expect(await tryLock(join(link, "new"))).toBeUndefined();
  const endOther = await tryLock(join(link, "other"));
  expect(endOther).toBeTypeOf("function");
  endOther();
});

test("two webhooks that are rotated into one file both keep their secret", async () => {
  const world = await withToken();
  const rotations = [await subscribe(world), await subscribe(world, "https://b.example")].map(
    ({ id }) => `webhooks rotate ${id} --yes --secret-file ${world.file("s")}`,
  );
  const [, { stderr }] = await overlap(world, /^PATCH/, ...rotations);
  const files = [stderr.match(/is kept in (\S+)/)?.[1], world.file("s")];
  expect(files.map((path) => path && readFileSync(path, "utf8"))).toEqual(
    world.acme.webhooks.map(({ meta }) => meta.secret),
  );
});

test("two changes of scopes at once both hold", async () => {
  const world = await signedIn();
  await world.ok("scopes set minimal");
  await overlap(world, /^GET \/cli\/session/, "scopes add assets:read", "scopes add audit:read");
  expect((await world.ok("scopes show --json")).json.scopes).toEqual(
    expect.arrayContaining(["assets:read", "audit:read"]),
  );
});
