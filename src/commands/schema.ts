import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";
import { commandsIn, isGroup } from "../cli/group.ts";
import { type DescribedCommand, describeCommand } from "../cli/schema.ts";
import { unknownCommand } from "../cli/usage-errors.ts";
import { readWords } from "../cli/words.ts";
import { usageError } from "../errors.ts";
import type { ListView } from "../terminal/view.ts";

export default defineCommand({
  summary: "Print the commands as JSON, for scripts and coding agents",
  about:
    "Prints an array with each command's name, summary, effect, scopes, operations (the requests that it " +
    "may send), input (a JSON Schema of its arguments and flags) and examples. It needs no sign-in.",
  input: {
    command: flag.argument(
      flag.repeated("command", "A command or a group, such as: scans start; all if left out", {
        completes: "command",
      }),
    ),
  },
  examples: [
    "pentestctl schema tickets push",
    `pentestctl schema --jq '.[] | select(.effect == "read") | .name'`,
    "pentestctl schema webhooks --format table",
  ],

  async run({ out, invocation }, { command }) {
    const words = command.flatMap((part) => part.trim().split(/\s+/));
    const { path, node } = await readWords(words, invocation.tree);
    const stray = words[path ? path.split(" ").length : 0];
    if (stray !== undefined) {
      throw isGroup(node)
        ? await unknownCommand(path, node, stray)
        : usageError(`'${stray}' follows the command ${path}; name one command or one group`);
    }
    const all = await commandsIn(invocation.tree);
    const rows = (await commandsIn(node, path)).map((one) => describeCommand(one, all));
    if (out.isFormatChosen) await out.list(rows, view);
    else await out.write(await out.json(rows));
  },
});

const view: ListView<DescribedCommand> = {
  columns: [
    { header: "Name", value: ({ name }) => name, kind: "id" },
    { header: "Effect", value: ({ effect }) => effect },
    { header: "Summary", value: ({ summary }) => summary },
    { header: "Scopes", value: ({ scopes }) => scopes, optional: true },
  ],
};
