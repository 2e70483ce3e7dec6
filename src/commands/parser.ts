import { Command as Commander, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { usageError } from "../errors.ts";
import type { System } from "../system.ts";
import type { Command, Group, Node } from "./command.ts";
import type { Invocation } from "./context.ts";
import { type Flags, flagName, type Parsed } from "./flags.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";
import { argumentTerm, commandHelp, flagTerm, groupHelp } from "./help.ts";
import { TREE } from "./tree.ts";

export type CommandLine = Invocation & { command: Command; input: Parsed<Flags> };

/** A command to run, or the text that was asked for: help or the version. */
export async function parseCommandLine(
  argv: string[],
  system: System,
): Promise<CommandLine | { text: string }> {
  let text = "";
  let path = "";
  let invocation: CommandLine | undefined;
  const width = (): number => system.stdout.columns || 100;

  /** Fills in a node when the command line reaches it, so that only one branch is ever built. */
  const expand = async (target: Commander, node: Node): Promise<void> => {
    if ("children" in node) return addChildren(target, node);
    const { default: command } = await node.load();
    declare(target, command.input);
    target.helpInformation = () => commandHelp(path, node.summary, command, width());
    target.action(() => {
      const read = <F extends Flags>(from: Commander, flags: F) =>
        readInput(from, flags, argv, system.clock.now());
      invocation = {
        path,
        words: argv,
        tree: TREE,
        command,
        input: read(target, command.input),
        globals: read(program, GLOBAL_FLAGS),
      };
    });
  };
  const addChildren = (target: Commander, group: Group): void => {
    target.helpCommand(false).helpInformation = () => {
      const [word] = target.args.filter((arg) => !arg.startsWith("-"));
      if (word) throw usageError(`unknown command '${word}'`, helpCommand(path));
      return groupHelp(path, group, width());
    };
    for (const name of Object.keys(group.children)) target.command(name);
    target.hook("preSubcommand", (_, child) => {
      path = `${path} ${child.name()}`.trim();
      return expand(child, group.children[child.name()] as Node);
    });
  };

  const program = new Commander("pentestctl").version(`pentestctl ${version}`, "--version").exitOverride();
  program.configureOutput({
    writeOut: (more) => {
      text += more;
    },
    writeErr: () => {},
    getOutHasColors: () => false,
    getErrHasColors: () => false,
  });
  declare(program, GLOBAL_FLAGS);
  addChildren(program, TREE);

  const asksForHelp = argv.length === 0 || argv[0] === "help";
  try {
    await program.parseAsync(asksForHelp ? [...argv.slice(1), "--help"] : argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw usageError(reword(error, path, argv), helpCommand(path));
  }
  return invocation ?? { text };
}

const helpCommand = (path: string): string => ["pentestctl", path, "--help"].filter(Boolean).join(" ");

function declare(target: Commander, flags: Flags): void {
  for (const [key, flag] of Object.entries(flags)) {
    if (flag.position) {
      target.argument(argumentTerm(flag));
      continue;
    }
    const option = new Option(flagTerm(key, flag));
    // `--no-browser` is a switch of its own here, not the negation of another.
    option.negate = false;
    target.addOption(
      flag.value ? option.argParser((value, seen: string[] = []) => [...seen, value]) : option,
    );
  }
}

function readInput<F extends Flags>(source: Commander, flags: F, argv: string[], now: number): Parsed<F> {
  const positional = [...source.processedArgs];
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const entries = Object.entries(flags).map(([key, flag]) => {
    const name = flag.position ? `<${flag.value?.replace(",...", "")}>` : flagName(key);
    const typed = [(flag.position ? positional.shift() : source.getOptionValue(key)) ?? []]
      .flat()
      .map(String);
    // Both come from an unset shell variable: `--scan "$ID"` and `--scan $ID --json`.
    if (!flag.verbatim && typed.some((value) => value.trim() === "")) throw usageError(`${name} is empty`);
    const next =
      flag.value && own.find((word, index) => own[index - 1] === name && /^(--[a-z]|-[a-z]$)/i.test(word));
    if (next) throw usageError(`${name} needs a value, and ${next.split("=")[0]} follows it`);
    return [key, flag.parse(typed, name, now)];
  });
  return Object.fromEntries(entries);
}

/** What people type from habit → what it is called here. */
const ELSEWHERE = new Map([
  ["auth", "login, logout and whoami"],
  ["findings", "vulns"],
  ["vulnerabilities", "vulns"],
  ["pentests", "scans"],
  ["listen", "webhooks listen"],
  ["trigger", "webhooks trigger"],
  ["version", "--version"],
]);

function reword({ code, message }: CommanderError, path: string, argv: string[]): string {
  if (code === "commander.help") {
    return `${`pentestctl ${path}`.trim()} needs a command: ${childrenOf(path).join(", ")}`;
  }
  const text = message
    .replace(/^error: /, "")
    .replace(/\n\(Did you mean (.*)\)/, "; did you mean $1")
    // The value of a flag that does not exist, such as `--token=…`, may be a secret.
    .replace(/^(unknown option '-[^=']*)=.*'/s, "$1'");
  const typed = code === "commander.unknownCommand" && !path && text.split("'")[1];
  if (typed && ELSEWHERE.has(typed))
    return `unknown command '${typed}'; here that is ${ELSEWHERE.get(typed)}`;
  if (code === "commander.unknownOption" && path === "sandbox run")
    return `${text}; a command to run goes after --`;
  if (code !== "commander.excessArguments") return text;
  if (argv.includes("--events")) return `${text} Did the shell expand a *? Quote it: '*'`;
  return argv.includes("--json") ? `${text} --json takes no fields; pick them with --jq` : text;
}

function childrenOf(path: string): string[] {
  const node = path ? TREE.children[path] : TREE;
  return node && "children" in node ? Object.keys(node.children) : [];
}
