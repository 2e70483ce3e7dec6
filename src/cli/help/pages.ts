import type { Page } from "../../system.ts";
import { type Command, EFFECTS } from "../command.ts";
import { GLOBAL_FLAGS, PAGE_FLAGS } from "../global-flags.ts";
import { type Group, isGroup, outlineOf } from "../group.ts";
import { flagName } from "../input.ts";
import { describeScopes } from "../needs.ts";
import { describeRequirements } from "../requirements.ts";
import type { Reading } from "../words.ts";
import { flagSections, usageLine } from "./flag-text.ts";
import { byHeading, commands, page, prose, type Row, section, tables } from "./layout.ts";
import { TOPICS } from "./topics.ts";

/** The help that a command line asks for, unless it names something that does not exist. */
export async function helpPage({ path, node, strays: [stray] }: Reading): Promise<Page | undefined> {
  if (!isGroup(node)) return commandHelp(path, node);
  if (stray === undefined) return path ? groupHelp(path, node) : rootHelp(node);
  if (path || !Object.hasOwn(TOPICS, stray)) return undefined;
  return TOPICS[stray]?.page?.() ?? page(...tables(await commandSections(node, "", true)));
}

function commandHelp(path: string, command: Command): Page {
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

/** Unless it is `inFull`, the lesser members have a row for each heading, and no summaries. */
async function commandSections(group: Group, path = "", inFull = false): Promise<[string, Row[]][]> {
  const members = await outlineOf(group, path);
  const sections = (isBrief: boolean): [string, Row[]][] =>
    byHeading(
      members
        .filter((member) => (!inFull && !!member.isBrief) === isBrief)
        .map(({ name, heading = "Commands", summary }) => [heading, [name, summary]]),
    );
  const brief = sections(true).map(
    ([heading, rows]): Row => [heading, rows.map(([name]) => name).join(", ")],
  );
  return [...sections(false), ["More commands", brief]];
}

async function groupHelp(path: string, group: Group): Promise<Page> {
  return page(
    prose(`${group.summary}.`),
    section("Usage", prose(`pentestctl ${path} <command> [flags]`)),
    ...tables(await commandSections(group, path)),
    prose(`For a command's flags, run: pentestctl ${path} <command> --help`),
  );
}

async function rootHelp(tree: Group): Promise<Page> {
  const topics = Object.entries(TOPICS).map(([name, { summary }]): Row => [name, summary]);
  const globals = Object.keys({ ...GLOBAL_FLAGS, ...PAGE_FLAGS }).map(flagName);
  return page(
    prose(`${tree.summary}.`),
    section("Usage", prose("pentestctl <command> [flags]", "pentestctl help <command or topic>")),
    ...tables([...(await commandSections(tree)), ["Help topics", topics]]),
    section("Global flags", prose(globals.join(", "))),
    section("To start", commands(["pentestctl sandbox run", "pentestctl login"])),
  );
}
