import type { Page } from "../../system.ts";
import { type Command, EFFECTS } from "../command.ts";
import { describeScopes } from "../needs.ts";
import { describeRequirements } from "../requirements.ts";
import { flagSections, usageLine } from "./flag-text.ts";
import { commands, page, prose, section, tables } from "./layout.ts";

export function commandHelp(path: string, command: Command): Page {
  const { summary, about = "", input, effect, examples } = command;
  return page(
    prose(`${summary}.`),
    ...about.split("\n\n").map((paragraph) => prose(paragraph)),
    section("Usage", prose(usageLine(path, command))),
    ...tables(flagSections(input)),
    section("Effect", prose(`${effect}: ${EFFECTS[effect]}`)),
    section("Scopes", prose(...describeScopes(command))),
    section("Also needs", prose(...describeRequirements(command.requires))),
    section("Examples", commands(examples)),
    prose("For the global flags, such as --json, run: pentestctl help settings"),
  );
}
