import type { Scope } from "../../api/scopes.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { conditionalScopes } from "../../cli/needs.ts";
import { union } from "../../input/sets.ts";
import { usesOn } from "./uses.ts";

export default defineCommand({
  summary: "Print the minimum scopes that the given commands need",
  about:
    'Quote each command line, or pipeline. Its flags and values count, as in "scans wait --fail-on high", and one ' +
    "that the command would refuse is exit 2. For a value that it cannot know, such as $DOMAIN or NAME, it includes " +
    "every scope that some value could need. In a pipe it prints one scope per line, which --scopes accepts, and JSON is an array of names.",
  input: {
    commands: flag.required(
      flag.argument(flag.repeated("command", 'A command line in quotes, such as "tickets push"')),
    ),
  },
  examples: [
    "pentestctl scopes needed 'tickets push' 'scans wait'",
    "pentestctl scopes needed 'scans start --domain shop.acme.example --fail-on high'",
  ],

  async run({ out, say, invocation, clock, system }, { commands }) {
    const around = { now: clock.now(), env: system.env };
    const uses = (await Promise.all(commands.map((line) => usesOn(line, invocation.tree, around)))).flat();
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
