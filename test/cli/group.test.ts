import { expect, test } from "vitest";
import * as flag from "../../src/cli/flags.ts";
import { group, under } from "../../src/cli/group.ts";
import schema from "../../src/commands/schema.ts";
import needed from "../../src/commands/scopes/needed.ts";
import { refused } from "../support/refused.ts";
import { machine } from "../support/world.ts";

const echo = (input) => ({
  summary: "Print the input",
  effect: "read",
  scopes: ["knowledge:read"],
  operations: [],
  input,
  examples: [],
  run: ({ out }, given) => out.record(given),
});

const add = echo({ name: flag.argument(flag.id("name", "A name")), note: flag.text("text", "A note") });
const tree = group("Top", {
  knowledge: group("Outer", async () => ({
    default: under("Inner commands", { policies: group("Inner", { add }) }),
  })),
  clash: echo({ format: flag.text("kind", "Its own format") }),
  schema,
  needed,
});

test("a command in a nested group runs, with global flags anywhere", async () => {
  const here = machine();
  for (const line of [
    "--json knowledge policies add a --note b",
    "knowledge --format json policies --timeout 3 add --note b a",
  ]) {
    expect((await here.ok(line, { tree })).json).toEqual({ name: "a", note: "b" });
  }
});

test("help, errors, Tab, `schema` and `scopes needed` reach a nested group", async () => {
  const here = machine();
  const stdout = async (line, env) => (await here.ok(line, { tree, env })).stdout;
  expect(await stdout("knowledge --help")).toContain("Inner commands:\n  policies  Inner");
  expect(await stdout("help knowledge policies")).toContain("add  Print the input");
  expect(await stdout("knowledge policies add -h")).toContain(
    "pentestctl knowledge policies add [name] [flags]",
  );
  expect(await here.run("knowledge policies", { tree })).toMatchObject(
    refused("knowledge policies` needs a command: add"),
  );
  expect(await here.run("knowledge policies ad", { tree })).toMatchObject(refused("did you mean add?"));
  expect(await stdout("__complete", { COMP_LINE: "pentestctl knowledge policies " })).toBe(
    "words\nadd\tPrint the input\n",
  );
  expect(await stdout("schema knowledge --jq .[].name")).toBe("knowledge policies add\n");
  expect(await stdout("needed 'knowledge policies add'")).toBe("knowledge:read\n");
});

test("a global flag takes neither a command's value nor its flag", async () => {
  const here = machine();
  const line = "knowledge policies add --json";
  expect((await here.ok(`${line} --note=--debug -- --help`, { tree })).json).toEqual({
    name: "--help",
    note: "--debug",
  });
  expect(await here.run(`${line} --note --version`, { tree })).toMatchObject(refused("--note needs a value"));
  // Such a declaration does not compile. Were it to get through, the command would not run.
  expect(await here.run("clash --format csv", { tree })).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("conflicting flag '--format'"),
  });
});
