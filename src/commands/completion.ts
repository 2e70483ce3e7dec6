import { defineCommand, type Group } from "../cli/command.ts";
import { bash } from "../cli/completion/bash.ts";
import { fish } from "../cli/completion/fish.ts";
import { powershell } from "../cli/completion/powershell.ts";
import type { Candidate, CompletionTable } from "../cli/completion/table.ts";
import { zsh } from "../cli/completion/zsh.ts";
import * as flag from "../cli/flags.ts";
import { GLOBAL_FLAGS } from "../cli/global-flags.ts";
import { allNodes } from "../cli/walk.ts";

const WRITERS = { bash, zsh, fish, powershell };

export default defineCommand({
  about: "Completes commands, flags and their values. It needs no network and no keychain.",
  input: {
    shell: flag.required(
      flag.argument(flag.choice("shell", "One of", ["bash", "zsh", "fish", "powershell"])),
    ),
  },
  examples: [
    "pentestctl completion bash > ~/.pentestctl.bash   # and source that from ~/.bashrc",
    "pentestctl completion zsh > ~/.zfunc/_pentestctl   # a folder in your fpath",
    "pentestctl completion fish > ~/.config/fish/completions/pentestctl.fish",
    "pentestctl completion powershell | Add-Content $PROFILE",
  ],

  async run({ out, invocation }, { shell }) {
    await out.write(WRITERS[shell](await completionTable(invocation.tree)));
  },
});

async function completionTable(tree: Group): Promise<CompletionTable> {
  const table: CompletionTable = new Map();
  const values = ({ completion = [] }: flag.Flag<unknown>): Candidate[] | "file" | "account" =>
    // `*` would have to be quoted, and is quicker typed than picked.
    typeof completion === "string"
      ? completion
      : completion.filter((word) => word !== "*").map((word) => [word, ""]);
  const addFlags = (path: string, flags: flag.Flags): void => {
    const named = Object.entries(flags).filter(([, { position }]) => !position);
    table.set(
      `${path}|-`,
      named.map(([key, { help }]) => [flag.flagName(key), help.replace(/( \(default| \[|: ).*/, "")]),
    );
    for (const [key, spec] of Object.entries(flags)) {
      if (spec.position && spec.completion) table.set(`${path}|`, values(spec));
      if (spec.position || !spec.value) continue;
      for (const name of [flag.flagName(key), spec.short ?? []].flat()) {
        table.set(`${path}|${name}`, values(spec));
      }
    }
  };

  addFlags("any", { ...GLOBAL_FLAGS, help: flag.toggle("Show help") });
  for (const [path, node] of allNodes(tree)) {
    if ("children" in node) {
      table.set(
        `${path}|`,
        Object.entries(node.children).map(([name, { summary }]) => [name, summary]),
      );
    }
    addFlags(
      path,
      "load" in node
        ? (await node.load()).default.input
        : path
          ? {}
          : { version: flag.toggle("Print the version") },
    );
  }
  return table;
}
