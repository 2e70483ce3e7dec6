import { describeNeeds } from "../auth/command-scopes.ts";
import type { Command, Group } from "./command.ts";
import { type Flag, type Flags, flagName } from "./flags.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";

type Row = [term: string, text: string];

export function flagTerm(key: string, { short, value }: Flag<unknown>): string {
  return `${short ? `${short}, ` : ""}${flagName(key)}${value ? ` <${value}>` : ""}`;
}

export function argumentTerm({ position, value = "" }: Flag<unknown>): string {
  const name = value.replace(",...", "");
  return position === "required" ? `<${name}>` : `[${name}${position === "many" ? "..." : ""}]`;
}

export function argumentRows(flags: Flags): Row[] {
  return Object.values(flags).flatMap((flag): Row[] =>
    flag.position ? [[argumentTerm(flag), flag.help]] : [],
  );
}

export function flagRows(flags: Flags): Row[] {
  return Object.entries(flags).flatMap(([key, flag]): Row[] =>
    flag.position ? [] : [[flagTerm(key, flag), flag.help]],
  );
}

export function usageLine(path: string, { input }: Command): string {
  return ["pentestctl", path, ...argumentRows(input).map(([term]) => term), "[flags]"].join(" ");
}

export function commandHelp(path: string, summary: string, command: Command, width: number): string {
  return page([
    fill(`${summary}.`, width),
    fill(command.about ?? "", width),
    section("Usage", [usageLine(path, command)]),
    section("Arguments", columns(argumentRows(command.input), width)),
    section("Flags", columns(flagRows(command.input), width)),
    section("Scopes", describeNeeds(path)),
    section(
      "Examples",
      command.examples.map((example) => `$ ${example}`),
    ),
    fill("For the flags that every command takes, such as --json and --account: pentestctl --help", width),
  ]);
}

export function groupHelp(path: string, { summary, children }: Group, width: number): string {
  const name = `pentestctl ${path}`.trim();
  const commands = Object.entries(children).map(([child, node]): Row => [child, node.summary]);
  const globals: Row[] = [...flagRows(GLOBAL_FLAGS), ["--version", "Print the version"]];
  const examples = path
    ? [`${name} ${commands[0]?.[0]} --help`]
    : ["pentestctl sandbox run", "pentestctl login"];
  return page([
    fill(`${summary}.`, width),
    section("Usage", [`${name} <command> [flags]`]),
    section("Commands", columns(commands, width)),
    section("Flags", path ? [] : columns(globals, width)),
    section(
      "Examples",
      examples.map((example) => `$ ${example}`),
    ),
    fill(`For a command's flags, scopes and examples: ${name} <command> --help`, width),
  ]);
}

const page = (blocks: string[][]): string =>
  `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];

function columns(rows: Row[], width: number): string[] {
  const left = Math.max(0, ...rows.map(([term]) => term.length)) + 2;
  return rows.flatMap(([term, text]) =>
    fill(text, width - left - 2).map((line, index) => (index === 0 ? term : "").padEnd(left) + line),
  );
}

/** Help is plain ASCII, so a character is a column and the Unicode tables need not be loaded. */
function fill(text: string, width: number): string[] {
  const most = Math.max(24, Math.min(width, 100));
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}
