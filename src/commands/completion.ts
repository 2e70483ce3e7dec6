import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";

const SCRIPTS = {
  bash: "pentestctl.bash",
  zsh: "_pentestctl",
  fish: "pentestctl.fish",
  powershell: "pentestctl.ps1",
};

export default defineCommand({
  summary: "Print the Tab completion script for a shell",
  about:
    "Tab then completes commands, flags and their values, without the network. It also completes accounts, " +
    "and the ids of workspaces, scans, unresolved findings, assets, webhooks and other records, as far as " +
    "the platform lists them within a second. New commands need no new script.",
  input: {
    shell: flag.required(
      flag.argument(flag.choice("shell", "Your shell", ["bash", "zsh", "fish", "powershell"])),
    ),
  },
  examples: [
    "pentestctl completion bash > ~/.pentestctl.bash   # and source that from ~/.bashrc",
    "pentestctl completion zsh > ~/.pentestctl.zsh   # and source that from ~/.zshrc, after compinit",
    "pentestctl completion fish > ~/.pentestctl.fish   # and source that from config.fish",
    "pentestctl completion powershell | Add-Content $PROFILE   # once that file exists",
  ],

  async run({ out, system }, { shell }) {
    await out.write(await readFile(join(system.executable, "../../completions", SCRIPTS[shell])));
  },
});
