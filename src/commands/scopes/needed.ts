import { COMMAND_SCOPES, scopesNeeded } from "../../auth/command-scopes.ts";
import { union } from "../../auth/scopes.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { allNodes } from "../../cli/walk.ts";
import { usageError } from "../../errors.ts";
import { nearest } from "../../input/values.ts";

export default defineCommand({
  about:
    'Quote each command. Its flags count, as in "scans wait --fail-on high". A pipe gets a scope a line, ' +
    "which --scopes accepts, and JSON is an array of names.",
  input: {
    commands: flag.required(flag.argument(flag.repeated("command", 'Such as "tickets push"'), "many")),
  },
  examples: [
    "pentestctl scopes needed 'tickets push' 'scans wait'",
    "pentestctl scopes needed 'scans start --domain shop.acme.example --fail-on high'",
  ],

  async run({ out, say, invocation }, { commands }) {
    const paths = allNodes(invocation.tree).flatMap(([path, node]) => ("load" in node ? [path] : []));
    const uses = commands.map((typed) => parseUse(typed, paths));
    const scopes = union(...uses.map(({ needs }) => needs)).sort();
    const neededBy = (scope: string): string[] =>
      union(uses.filter(({ needs }) => needs.includes(scope)).map(({ path }) => path));
    const more = out.listFormat === "tsv" ? [] : [{ header: "Needed by", value: neededBy }];
    await out.list(scopes, {
      empty: "No scope is needed.",
      columns: [{ header: "Scope", value: (scope) => scope, kind: "id" }, ...more],
    });

    for (const path of union(uses.map((use) => use.path))) {
      if (path === "api") say.note("`api` needs whatever its route needs.");
      for (const { scope, when } of COMMAND_SCOPES[path]?.sometimes ?? []) {
        if (!scopes.includes(scope)) say.note(`\`${path}\` also needs ${scope} ${when}.`, "muted");
      }
    }
  },
});

function parseUse(typed: string, paths: string[]): { path: string; needs: string[] } {
  const words = typed
    .toLowerCase()
    .trim()
    .replace(/^pentestctl\s+/, "")
    .split(/\s+/);
  const path = paths.find((known) => `${words.join(" ")} `.startsWith(`${known} `));
  if (!path) {
    const guess = nearest(words.slice(0, 2).join(" "), paths);
    throw usageError(
      `"${typed}" is not a command; ${guess ? `did you mean "${guess}"?` : 'quote each one, as in "tickets push"'}`,
    );
  }
  return { path, needs: scopesNeeded(path, words) };
}
