import { expect, test } from "vitest";
import { endpointOf } from "../src/api/operations.ts";
import { flagSections, usageLine } from "../src/cli/help/flag-text.ts";
import { describeScopes, operationsOf } from "../src/cli/needs.ts";
import { describeRequirements } from "../src/cli/requirements.ts";
import { ALL_COMMANDS } from "./support/commands.ts";
import { FILE_SCHEMA } from "./support/file-schema.ts";
import { pictureOf } from "./support/picture.ts";
import { openTriage } from "./support/triage.ts";
import { signedIn } from "./support/world.ts";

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

test("the README's picture is the screen of `triage`; `npm run generate` draws it again", async () => {
  const [width, height] = [110, 32];
  const screen = await openTriage(await signedIn(), "--sla critical=7d --provider jira", {
    width,
    height,
    env: { NO_COLOR: "" },
  });
  await screen.press("t", /create 1 ticket/);
  await screen.press("y", /PAY-101/);
  await screen.press("fdaOnly staff can reach it\r", /dismissed/);
  await screen.saved();
  await screen.press("j", /Ticket +SEC-101.*Remediation/s);
  const lines = screen.lines().map((line) => line.replace(/(?<=127\.0\.0\.1:)\d{5}/g, "48470"));
  await expect(pictureOf("pentestctl triage", lines, width)).toMatchFileSnapshot("../docs/triage.svg");
});

test("the JSON Schema of a workspace file is current; `npm run generate` writes it again", async () => {
  await expect(`${JSON.stringify(FILE_SCHEMA, null, 2)}\n`).toMatchFileSnapshot(
    "../schemas/workspace.schema.json",
  );
});
