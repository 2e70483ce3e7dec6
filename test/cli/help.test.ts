import { expect, test } from "vitest";
import { ALL_COMMANDS } from "../support/commands.ts";
import { machine } from "../support/world.ts";

test.each(ALL_COMMANDS)("`$path --help` has its effect, scopes and examples", async ({ path }) => {
  const here = machine();
  const { stdout } = await here.ok(`${path} --help`);
  expect(stdout).toMatch(/\nEffect:\n {2}\w+: .*\n\nScopes:\n {2}\S[\s\S]*\nExamples:\n {2}\$ /);
  expect((await here.ok(`help ${path}`)).stdout).toBe(stdout);
});

test.each([
  ["tikets", "did you mean tickets?"],
  ["webhooks", "needs a command: list, get"],
  ["vulns list --limt 3", "did you mean --limit?"],
  ["vulns list --limit 0", "from 1 to"],
  ["vulns list extra", "too many arguments"],
  ["vulns list --json --format csv", "do not go together"],
  ["findings list", "here that is vulns"],
  ["vulns list --json id,title", "--jq"],
  ["vulns list --from 1d --to 5d", "later than --to"],
  ["scans wait x --fail-on high,critical", "not a list"],
  ["help nothing", "unknown command"],
])("`%s` is exit 2", async (line, message) => {
  expect(await machine().run(line)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("--version works beside other words, and help fits a narrow terminal", async () => {
  expect((await machine().ok("--no-color --version")).stdout).toMatch(/^pentestctl \d+\.\d+\.\d+\n$/);
  const lines = (await machine().ok("--help", { terminal: 60 })).stdout.split("\n");
  expect(lines.filter((line) => line.length > 60)).toEqual([]);
});

test("a secret given as a flag's value is not echoed, and a script gets the error as JSON", async () => {
  const { code, error, stderr } = await machine().run("--json whoami --token=MARKER");
  expect([code, error.code, stderr.includes("MARKER")]).toEqual([2, "usage", false]);
});

test("no example appends with >> in PowerShell, whose version 5.1 would write UTF-16", async () => {
  expect((await machine().ok("completion --help")).stdout).toContain("powershell | Add-Content $PROFILE");
});
