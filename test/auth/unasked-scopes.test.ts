import { expect, test } from "vitest";
import { ALL_COMMANDS } from "../support/commands.ts";
import { rewrite } from "../support/servers.ts";
import { writesOf } from "../support/webhooks.ts";
import { asStoredByOldRelease, signedIn } from "../support/world.ts";

// The platform gives every sign-in scans:write.

const START = "scans start --domain shop.acme.example";
const READ_ONLY = { login: "--scope-profile read-only --ceiling full" };

test.each([
  START,
  "scans cancel scan_c104e751 --yes",
  "scans delete scan_c104e751 --yes",
  "scans rerun scan_c104e751 --yes",
  "scans retest scan_c104e751 --yes",
  "vulns retest 1 --yes",
  "api scans/scan_c104e751 -X DELETE",
])("under the profile read-only, `%s` is exit 5", async (line) => {
  const world = await signedIn({ login: "--scope-profile read-only" });
  expect(await world.run(line)).toMatchObject({ code: 5, fix: expect.stringContaining("--elevate") });
  expect(writesOf(world)).toEqual([]);
});

test("--elevate allows it for one run, and changes no scope", async () => {
  const world = await signedIn({ login: "--scope-profile read-only" });
  await world.ok(`${START} --elevate`);
  expect([(await world.run(START)).code, writesOf(world)]).toEqual([5, ["POST /scans"]]);
});

test.each([
  ["set tickets", 5],
  ["set webhooks", 5],
  ["remove scans:write", 5],
  ["set ci", 0],
  ["set minimal", 0],
])("after `scopes %s`, a start is exit %i", async (change, code) => {
  const world = await signedIn();
  await world.ok(`scopes ${change}`);
  expect((await world.run(`scans start --domain ${world.acme.domains[0].id}`)).code).toBe(code);
});

test.each([false, true])("only asking for the scope grants it (from release 0.2.0: %s)", async (isOld) => {
  const world = await signedIn(READ_ONLY);
  if (isOld) asStoredByOldRelease(world);
  for (const line of ["tokens list --elevate", "workspaces use Acme", "scopes add audit:read"]) {
    await world.ok(line);
    expect((await world.run(START)).code, line).toBe(5);
  }
  expect((await world.ok("scopes show --json")).json.unasked_scopes).toEqual(["scans:write"]);
  expect((await world.ok("scopes add scans:write --json")).json.gained).toEqual(["scans:write"]);
  world.tap.requests.length = 0;
  await world.ok(`scans start --domain ${world.acme.domains[0].id}`);
  expect(world.tap.requests.map(({ line }) => line)).not.toContain("GET /cli/session");
});

test("it holds where the platform does not repeat what was asked for", async () => {
  const world = await signedIn(READ_ONLY);
  world.tap.on(
    /cli\/session/,
    rewrite(({ requested_scopes: _, ...grant }) => grant),
  );
  expect((await world.run(START)).code).toBe(5);
});

test("a person is asked, and may allow it once", async () => {
  const world = await signedIn(READ_ONLY);
  const start = world.start("scans delete scan_c104e751 --yes", { terminal: 100, keys: true });
  await start.answer("Add it and go on?", "\r");
  expect([(await start.done).code, (await world.run(START)).code]).toEqual([0, 5]);
});

test("doctor lists those commands as not allowed", async () => {
  const world = await signedIn(READ_ONLY);
  const { json } = await world.run("doctor --json");
  const refused = json.find(({ check }) => check === "commands not allowed").detail.split(", ");
  const writers = ALL_COMMANDS.filter(
    ({ command }) => command.scopes.includes("scans:write") && !command.spareScopes?.includes("scans:write"),
  );
  expect(refused).toEqual(expect.arrayContaining(writers.map(({ path }) => path)));
});
