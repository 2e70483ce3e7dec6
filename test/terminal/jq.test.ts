import { expect, test } from "vitest";
import { compileJq } from "../../src/terminal/jq.ts";
import { refused } from "../support/refused.ts";
import { signedIn, withToken } from "../support/world.ts";

test("a path keeps every digit of a number", async () => {
  expect((await compileJq(".[]"))("[12345678901234567891]")).toBe("12345678901234567891\n");
});

test.each(["tickets push 1 --provider jira --yes", "api domains -f domain=a", "schema"])(
  "`%s` refuses a bad expression before any request",
  async (line) => {
    const world = await withToken();
    expect(await world.run(`${line} --jq .[`)).toMatchObject(refused("--jq does not compile"));
    expect(world.tap.requests).toEqual([]);
  },
);

test.each(["vulns list", "api domains", "tickets preview 1 2 --provider jira", "scans wait scan_5f3c6102"])(
  "`%s` refuses a bad expression and prints nothing, whatever the platform answers",
  async (line) => {
    const world = await withToken();
    for (const answer of [undefined, { status: 500 }, { status: 404 }]) {
      world.tap.on(/./, answer);
      expect(await world.run(`${line} --jq .[`)).toMatchObject(refused("--jq does not compile"));
    }
  },
);

test("a read with a bad expression does not elevate its sign-in", async () => {
  const world = await signedIn();
  world.tap.requests.length = 0;
  expect(await world.run("audit list --elevate --jq .[")).toMatchObject(refused("--jq does not compile"));
  expect(world.tap.seen(/^(POST|PUT|PATCH|DELETE)/)).toEqual([]);
});
