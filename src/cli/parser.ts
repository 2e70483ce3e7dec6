import { Command as Commander, CommanderError, Option } from "commander";
import type { Invocation } from "./context.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";
import { isGroup } from "./group.ts";
import { type Flags, longNames, type Surroundings, type Typed } from "./input.ts";
import { parseValues, unmetRule } from "./values.ts";
import type { Reading } from "./words.ts";

const ownFlags = ({ node }: Reading): Flags => (isGroup(node) ? {} : node.input);

export async function parse(
  reading: Reading,
  around: Surroundings,
): Promise<Pick<Invocation, "typed" | "input" | "globals">> {
  const own = ownFlags(reading);
  const typed = await sortWords(reading);
  const input = parseValues(own, typed, around);
  const unmet = unmetRule(own, typed);
  if (unmet) throw (await import("./usage-errors.ts")).wrongUsage(unmet, reading.path);
  return { typed, input, globals: parseValues(GLOBAL_FLAGS, typed, around) };
}

/** Gives each word to its flag or argument. A command's flags and the global ones are one set, so each has one meaning. */
export async function sortWords(reading: Reading): Promise<Typed> {
  const flags = [...Object.entries(ownFlags(reading)), ...Object.entries(GLOBAL_FLAGS)];
  const parser = new Commander().helpOption(false).showSuggestionAfterError(false).exitOverride();
  parser.configureOutput({ outputError: () => {} });
  for (const [key, flag] of flags) declare(parser, key, flag);
  try {
    parser.parse(reading.rest, { from: "user" });
  } catch (error) {
    throw error instanceof CommanderError
      ? (await import("./usage-errors.ts")).reword(error, reading)
      : error;
  }

  const positional = [...parser.processedArgs];
  const typed: Typed = {};
  for (const [key, { isArgument }] of flags) {
    const values = [(isArgument ? positional.shift() : parser.getOptionValue(key)) ?? []].flat().map(String);
    if (values.length > 0) typed[key] = values;
  }
  return typed;
}

function declare(parser: Commander, key: string, flag: Flags[string]): void {
  const { isArgument, isList, short, value, conflicts = [] } = flag;
  if (isArgument) {
    parser.argument(`[${key}${isList ? "..." : ""}]`);
    return;
  }
  for (const [at, name] of longNames(key, flag).entries()) {
    const option = new Option([at === 0 && short, name, value && "<value>"].filter(Boolean).join(" "));
    // Every name fills the same value, so repeats and conflicts do not depend on the spelling.
    option.attributeName = () => key;
    // `--no-browser` is a switch of its own here, not the negation of another.
    option.negate = false;
    if (value) option.argParser((word, seen: string[] = []) => [...seen, word]);
    parser.addOption(option.conflicts(conflicts));
  }
}
