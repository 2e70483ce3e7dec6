import { expect, test } from "vitest";
import { endpointOf } from "../src/api/operations.ts";
import { flagSections, usageLine } from "../src/cli/help/flag-text.ts";
import { describeScopes, operationsOf } from "../src/cli/needs.ts";
import { describeRequirements } from "../src/cli/requirements.ts";
import { ALL_COMMANDS } from "./support/commands.ts";

function section({ path, command }) {
  const rows = flagSections(command.input).flatMap(([, rows]) => rows);
  const table = [
    "| Argument or flag | Meaning |",
    "|---|---|",
    ...rows.map(([term, help]) => `| \`${term}\` | ${help.replace(/[*<]/g, "\\$&")} |`),
  ];
  const requests = operationsOf(command, ALL_COMMANDS).map((operation) => `\`${endpointOf(operation)}\``);
  const facts = [
    `- Effect: ${command.effect}`,
    `- Scopes: ${describeScopes(command).join("; ")}`,
    ...(command.requires ? [`- Also needs: ${describeRequirements(command.requires).join("; ")}`] : []),
    ...(requests.length > 0 ? [`- Requests: ${requests.join(", ")}`] : []),
  ];
  return [
    `## ${path}`,
    `${command.summary}. ${command.about ?? ""}`.trim(),
    `\`${usageLine(path, command)}\``,
    rows.length > 0 && table.join("\n"),
    facts.join("\n"),
    ["```text", ...command.examples, "```"].join("\n"),
  ];
}

test("the command reference is current; `npm run generate` writes it again", async () => {
  const blocks = [
    "# Command reference",
    "Generated from the commands' declarations by `npm run generate`. [scripting.md](scripting.md) has the flags that every command takes, and what the effects mean.",
    ...ALL_COMMANDS.flatMap(section),
  ];
  await expect(`${blocks.filter(Boolean).join("\n\n")}\n`).toMatchFileSnapshot("../docs/commands.md");
});
