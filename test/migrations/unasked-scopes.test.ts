import { expect, test } from "vitest";
import { restoreSignIns } from "../support/released-config.ts";
import { BAD_GATEWAY } from "../support/servers.ts";
import { writesOf } from "../support/webhooks.ts";
import { asStoredByOldRelease, signedIn } from "../support/world.ts";

const START = "scans start --domain shop.acme.example";
const READ_ONLY = { login: "--scope-profile read-only --ceiling full" };

test.each([
  ["0.1.0", "read-only", 5, "commands not allowed"],
  ["0.2.0", "read-only", 5, "commands not allowed"],
  ["0.2.0", "ci", 0, "commands allowed"],
])(
  "with a sign-in of %s and the profile %s, a start is exit %i and doctor agrees",
  async (release, profile, code, group) => {
    const world = await signedIn({ login: `--scope-profile ${profile}` });
    restoreSignIns(world, release);
    const { json } = await world.run("doctor --json");
    const listed = (name) => json.find(({ check }) => check === name).detail.split(", ");
    expect(listed(group)).toContain("scans start");
    expect(listed("scopes").includes("scans:write")).toBe(code === 0);
    expect((await world.run(START)).code).toBe(code);
  },
);

test("an old sign-in whose scopes cannot be read starts nothing", async () => {
  const world = await signedIn(READ_ONLY);
  asStoredByOldRelease(world);
  world.tap.on(/cli\/session/, BAD_GATEWAY);
  expect([(await world.run(START)).code, writesOf(world)]).toEqual([7, []]);
});
