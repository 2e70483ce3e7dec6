import { expect, test } from "vitest";
import { ALL_COMMANDS } from "../support/commands.ts";
import { withToken } from "../support/world.ts";

const { examples } = ALL_COMMANDS.find(({ path }) => path === "test-users verify").command;

test.each([
  ["locked_out", 3],
  ["captcha", 3],
  ["completed_with_issues", 3],
  ["password_expired", 3],
  ["validation_needed", 3],
  ["succeeded", 0],
  ["passed", 0],
])("a login check that ends as %s is exit %i", async (status, code) => {
  const world = await withToken();
  world.tap.on(/\/verify/, { json: { id: "check_1", status } });
  const { code: exit, stderr } = await world.run(examples[0].replace("pentestctl ", ""));
  expect([exit, stderr.includes("Signed in")]).toEqual([code, code === 0]);
});
