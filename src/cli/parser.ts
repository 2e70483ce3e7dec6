import { Command as Commander, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { usageError } from "../errors.ts";
import { unwrapPasted } from "../input/text.ts";
import type { Page } from "../system.ts";
import type { Command, Group, Node } from "./command.ts";
import type { Invocation } from "./context.ts";
import { type Flags, flagName, type Parsed, type Surroundings } from "./flags.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";
import { argumentTerm, commandHelp, flagTerm, groupHelp } from "./help.ts";
import { reword } from "./usage-messages.ts";
import { checkWords } from "./words.ts";

export type CommandLine = Invocation & { command: Command; input: Parsed<Flags> };

/** A command to run, or the page that was asked for: help or the version. */
export async function parseCommandLine(
  argv: string[],
  tree: Group,
  around: Surroundings,
): Promise<CommandLine | { page: Page }> {
  let page: Page = () => `pentestctl ${version}\n`;
  let path = "";
  let invocation: CommandLine | undefined;
  /** For commander's `helpInformation`: the page is kept, and commander itself gets nothing to print. */
  const choose = (chosen: Page): string => {
    page = chosen;
    return "";
  };

  /** Fills in a node when the command line reaches it, so that only one branch is ever built. */
  const expand = async (target: Commander, node: Node): Promise<void> => {
    if ("children" in node) return addChildren(target, node);
    const { default: command } = await node.load();
    declare(target, command.input);
    target.helpInformation = () => choose((width) => commandHelp(path, node.summary, command, width));
    target.action(() => {
      const read = <F extends Flags>(from: Commander, flags: F) => readInput(from, flags, around);
      invocation = {
        path,
        words: argv,
        tree,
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
      return choose((width) => groupHelp(path, group, width));
    };
    for (const name of Object.keys(group.children)) target.command(name);
    target.hook("preSubcommand", (_, child) => {
      path = `${path} ${child.name()}`.trim();
      return expand(child, group.children[child.name()] as Node);
    });
  };

  const program = new Commander("pentestctl").version(version, "--version").exitOverride();
  program.configureOutput({
    writeOut: () => {},
    writeErr: () => {},
    getOutHasColors: () => false,
    getErrHasColors: () => false,
  });
  declare(program, GLOBAL_FLAGS);
  addChildren(program, tree);

  const asksForHelp = argv.length === 0 || argv[0] === "help";
  const words = asksForHelp ? [...argv.slice(1), "--help"] : await checkWords(argv, tree, GLOBAL_FLAGS);
  try {
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw usageError(reword(error, path, argv, tree), helpCommand(path));
  }
  return invocation ?? { page };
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

function readInput<F extends Flags>(source: Commander, flags: F, around: Surroundings): Parsed<F> {
  const positional = [...source.processedArgs];
  const entries = Object.entries(flags).map(([key, flag]) => {
    const name = flag.position ? `<${flag.value?.replace(",...", "")}>` : flagName(key);
    const typed = [(flag.position ? positional.shift() : source.getOptionValue(key)) ?? []]
      .flat()
      .map(String);
    // As an unset shell variable leaves it: `--scan "$ID"`.
    if (!flag.verbatim && typed.some((value) => unwrapPasted(value) === ""))
      throw usageError(`${name} is empty`);
    return [key, flag.parse(typed, name, around)];
  });
  return Object.fromEntries(entries);
}
