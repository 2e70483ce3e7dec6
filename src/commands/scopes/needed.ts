import { type Scope, union } from "../../auth/scopes.ts";
import { defineCommand, type NamedCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { commandsIn, type Group, isGroup } from "../../cli/group.ts";
import { conditionalScopes, scopesFor } from "../../cli/needs.ts";
import { readWords } from "../../cli/words.ts";
import { usageError } from "../../errors.ts";
import { shellWords } from "../../input/shell-words.ts";
import { nearest } from "../../input/values.ts";

export default defineCommand({
  summary: "Print the least scopes that some commands need",
  about:
    'Quote each command. Its flags count, as in "scans wait --fail-on high". A pipe gets a scope a line, ' +
    "which --scopes accepts, and JSON is an array of names.",
  effect: "local",
  scopes: [],
  operations: [],
  input: {
    commands: flag.required(
      flag.argument(flag.repeated("command", 'A command line in quotes, such as "tickets push"')),
    ),
  },
  examples: [
    "pentestctl scopes needed 'tickets push' 'scans wait'",
    "pentestctl scopes needed 'scans start --domain shop.acme.example --fail-on high'",
  ],

  async run({ out, say, invocation }, { commands }) {
    const uses = await Promise.all(commands.map((line) => readUse(line, invocation.tree)));
    const scopes = union(...uses.map(({ needs }) => needs)).sort();
    const neededBy = (scope: Scope): string[] =>
      union(uses.filter(({ needs }) => needs.includes(scope)).map(({ path }) => path));
    const more = out.listFormat === "tsv" ? [] : [{ header: "Needed by", value: neededBy }];
    await out.list(scopes, {
      empty: "No scope is needed.",
      columns: [{ header: "Scope", value: (scope) => scope, kind: "id" }, ...more],
    });

    for (const [path, command] of new Map(uses.map((use) => [use.path, use.command]))) {
      if (command.anyRoute) say.note(`\`${path}\` needs whatever its route needs.`);
      for (const { scope, when } of conditionalScopes(command)) {
        if (!scopes.includes(scope)) say.note(`\`${path}\` also needs ${scope} ${when}.`, "muted");
      }
    }
  },
});

async function readUse(line: string, tree: Group): Promise<NamedCommand & { needs: Scope[] }> {
  const words = shellWords(line.toLowerCase().replace(/^\s*pentestctl\s/, ""));
  const { path, node, typed } = await readWords(words, tree);
  if (!isGroup(node)) return { path, command: node, needs: scopesFor(node, typed) };
  const guess = nearest(
    words.slice(0, 2).join(" "),
    (await commandsIn(tree)).map((known) => known.path),
  );
  throw usageError(
    `"${line}" is not a command; ${guess ? `did you mean "${guess}"?` : 'quote each one, as in "tickets push"'}`,
  );
}
