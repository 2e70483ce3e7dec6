import { Command as Commander, CommanderError, Option } from "commander";
import type { Invocation } from "./context.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";
import { isGroup } from "./group.ts";
import { type Flags, flagName, type Surroundings, type Typed } from "./input.ts";
import { parseValues, unmetRule } from "./values.ts";
import type { Reading } from "./words.ts";

/** Parses a command's flags and the global ones as one set, so that each word has one meaning. */
export async function parse(
  reading: Reading,
  around: Surroundings,
): Promise<Pick<Invocation, "typed" | "input" | "globals">> {
  const { node, path, rest } = reading;
  const own = isGroup(node) ? {} : node.input;
  const flags = [...Object.entries(own), ...Object.entries(GLOBAL_FLAGS)];
  const parser = new Commander().helpOption(false).showSuggestionAfterError(false).exitOverride();
  parser.configureOutput({ outputError: () => {} });
  for (const [key, flag] of flags) declare(parser, key, flag);
  try {
    parser.parse(rest, { from: "user" });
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
  const input = parseValues(own, typed, around);
  const unmet = unmetRule(own, typed);
  if (unmet) throw (await import("./usage-errors.ts")).wrongUsage(unmet, path);
  return { typed, input, globals: parseValues(GLOBAL_FLAGS, typed, around) };
}

function declare(parser: Commander, key: string, flag: Flags[string]): void {
  const { isArgument, isList, short, value, conflicts = [] } = flag;
  if (isArgument) {
    parser.argument(`[${key}${isList ? "..." : ""}]`);
    return;
  }
  const option = new Option([short, flagName(key), value && "<value>"].filter(Boolean).join(" "));
  // `--no-browser` is a switch of its own here, not the negation of another.
  option.negate = false;
  if (value) option.argParser((word, seen: string[] = []) => [...seen, word]);
  parser.addOption(option.conflicts(conflicts));
}
