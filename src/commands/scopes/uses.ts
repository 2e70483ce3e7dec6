import { parse } from "shell-quote";
import type { Scope } from "../../api/scopes.ts";
import type { NamedCommand } from "../../cli/command.ts";
import { commandsIn, type Group, isGroup } from "../../cli/group.ts";
import type { Surroundings } from "../../cli/input.ts";
import { scopesFor } from "../../cli/needs.ts";
import { sortWords } from "../../cli/parser.ts";
import { parseValues } from "../../cli/values.ts";
import { type Reading, readWords } from "../../cli/words.ts";
import { type CliError, toCliError, usageError } from "../../errors.ts";
import { nearest } from "../../input/near-match.ts";

export interface Use extends NamedCommand {
  needs: Scope[];
}

const UNKNOWN = "$VALUE";
const TOOL = /(^|[\\/])pentestctl(@\S+|\.(cmd|ps1|js))?$/i;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/;

/** A variable, a placeholder such as ID, or stdin: it may be any value. */
const isUnknown = (word: string): boolean => /\$|^-$|^[A-Z][A-Z_]*$/.test(word);

/** Every run of this tool on a shell line. A flag or a value that the command would refuse is refused here. */
export async function usesOn(line: string, tree: Group, around: Surroundings): Promise<Use[]> {
  const uses: Use[] = [];
  for (const words of commandsOn(line)) {
    // The tool's name may be left out, or follow another program's, as in `xargs pentestctl`.
    const bare = await readLeniently(words, tree);
    const start = words.findIndex((word) => TOOL.test(word));
    if (!bare.path && start < 0) continue;
    const reading = bare.path ? bare : await readLeniently(words.slice(start + 1), tree);
    uses.push(await useOf(reading, line, tree, around));
  }
  if (uses.length === 0) throw await notACommand(line, tree);
  return uses;
}

/** The words of each simple command, without redirections. */
function commandsOn(line: string): string[][] {
  const [whole, inner = "", inTicks = ""] = SUBSTITUTION.exec(line) ?? [];
  if (whole) return [line.replace(whole, () => UNKNOWN), inner + inTicks].flatMap(commandsOn);
  const commands: string[][] = [[]];
  const tokens = parse(asOneLine(line), () => UNKNOWN);
  for (let token = tokens.shift(); token !== undefined; token = tokens.shift()) {
    if (typeof token === "string") commands.at(-1)?.push(token);
    else if ("pattern" in token) commands.at(-1)?.push(token.pattern);
    else if ("op" in token && /[<>]/.test(token.op)) tokens.shift();
    else commands.push([]);
  }
  return commands.flatMap((words) => {
    // As in `sh -c "pentestctl …"`.
    const script = words.find((word, at) => /^-\w*c$/.test(words[at - 1] ?? "") && /pentestctl/i.test(word));
    return script ? commandsOn(script) : [words];
  });
}

/** Rewrites what the shell parser would misread: line ends, a `#` within a word, the 2 of `2>`, and placeholders. */
function asOneLine(script: string): string {
  return script
    .replace(/\\\r?\n/g, " ")
    .replace(/\$\{\{.*?\}\}|<[\w-]+>/g, () => UNKNOWN)
    .replace(/('[^']*'|"(?:\\.|[^"\\])*"|\\.)|(?<=^|\s)(?:#.*|[\d&](?=[<>]))|[#\n]/g, (found, quoted) => {
      return quoted ?? { "#": "\\#", "\n": " ; " }[found] ?? "";
    });
}

/** A command's name may be in any letter case, and a flag may stand without its value, or with dots for it. */
async function readLeniently(typed: string[], tree: Group): Promise<Reading> {
  const words = typed
    .filter((word) => !/^(\.{3}|…)$/.test(word))
    .map((word, at) => (at < 2 && /^[a-z]+$/i.test(word) ? word.toLowerCase() : word));
  const reading = await readWords(words, tree);
  const { clash, next = "", flags } = reading;
  const gap = clash
    ? words.findIndex((word, at) => word === clash.follower && words[at - 1] === clash.word)
    : flags[next] && !flags[next].isArgument && words.length;
  return gap ? readLeniently(words.toSpliced(gap, 0, UNKNOWN), tree) : reading;
}

async function useOf(reading: Reading, line: string, tree: Group, around: Surroundings): Promise<Use> {
  const { path, node: command } = reading;
  if (isGroup(command)) throw await notACommand(line, tree);
  if (reading.typed.help) return { path, command, needs: [] };
  try {
    const typed = await sortWords(reading);
    const known = Object.entries(typed).filter(([, values]) => !values?.some(isUnknown));
    parseValues(command.input, Object.fromEntries(known), around);
    return { path, command, needs: scopesFor(command, typed, isUnknown) };
  } catch (thrown) {
    const error = toCliError(thrown);
    throw error.with({ message: `in \`${path}\`: ${error.message}` });
  }
}

async function notACommand(line: string, tree: Group): Promise<CliError> {
  const paths = (await commandsIn(tree)).map(({ path }) => path);
  const guess = nearest(
    line
      .replace(/^\s*pentestctl\s/, "")
      .split(/\s+/)
      .slice(0, 2)
      .join(" "),
    paths,
  );
  return usageError(
    `"${line}" is not a command; ${guess ? `did you mean "${guess}"?` : 'quote each one, as in "tickets push"'}`,
  );
}
