import { expect, test } from "vitest";
import { describeNeeds } from "../src/auth/command-scopes.ts";
import { argumentRows, flagRows, usageLine } from "../src/cli/help.ts";
import { ALL_COMMANDS } from "./support/commands.ts";
import { machine } from "./support/world.ts";

// These fail when a generated file is stale. `npm run generate` writes them again.

const FILES = {
  bash: "pentestctl.bash",
  zsh: "_pentestctl",
  fish: "pentestctl.fish",
  powershell: "pentestctl.ps1",
};

test.each(Object.entries(FILES))("the completion for %s is current", async (shell, file) => {
  await expect((await machine().ok(`completion ${shell}`)).stdout).toMatchFileSnapshot(
    `../completions/${file}`,
  );
});

function section({ path, summary, command }) {
  const rows = [...argumentRows(command.input), ...flagRows(command.input)];
  const table = [
    "| Argument or flag | Meaning |",
    "|---|---|",
    ...rows.map(([term, help]) => `| \`${term}\` | ${help.replaceAll("*", "\\*")} |`),
  ];
  return [
    `## ${path}`,
    `${summary}. ${command.about ?? ""}`.trim(),
    `\`${usageLine(path, command)}\``,
    rows.length > 0 && table.join("\n"),
    `Scopes: ${describeNeeds(path).join("; ")}.`,
    ["```text", ...command.examples, "```"].join("\n"),
  ];
}

test("the command reference is current", async () => {
  const blocks = [
    "# Command reference",
    "Generated from the command tree by `npm run generate`. The flags that every command takes are in [scripting.md](scripting.md).",
    ...ALL_COMMANDS.flatMap(section),
  ];
  await expect(`${blocks.filter(Boolean).join("\n\n")}\n`).toMatchFileSnapshot("../docs/commands.md");
});
