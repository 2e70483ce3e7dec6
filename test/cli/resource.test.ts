import { expect, test } from "vitest";
import { group } from "../../src/cli/group.ts";
import { resource } from "../../src/cli/resource/verbs.ts";
import { withToken } from "../support/world.ts";

const policies = resource({
  noun: "review policy",
  plural: "review policies",
  routes: "schedules",
  name: "title",
  example: "Strict",
  columns: [["Title", "title"]],
  hidden: ["key"],
});
const tree = group("Top", {
  "review-policies": group("Inner", { list: policies.list(), get: policies.get() }),
});
const row = { id: "p1", title: "Strict", key: "MARKER", madeBy: "me" };

test.each([[[row]], [{ schedules: [row] }]])("a list may come as %j", async (json) => {
  const world = await withToken();
  world.tap.on(/schedules$/, { json });
  world.tap.on(/schedules\/p1$/, { json: { review_policy: row } });
  expect((await world.ok("review-policies list", { tree })).stdout).toBe("p1\tStrict\n");
  expect((await world.ok("review-policies get Strict", { tree })).stdout).toBe(
    "Strict\n  ID       p1\n  Title    Strict\n  Made by  me\n",
  );
  expect((await world.ok("review-policies get Strict --json", { tree })).json).toEqual(row);
});

test("help follows from the noun, and requests and scopes from the table of routes", () => {
  expect(policies.list()).toMatchObject({
    summary: "List review policies",
    examples: ["pentestctl review-policies list"],
  });
  expect(policies.delete()).toMatchObject({ operations: ["schedules.delete"], scopes: ["schedules:write"] });
});
