import { Command as Commander, CommanderError } from "commander";
import type { Invocation } from "./context.ts";
import { GLOBAL_FLAGS } from "./global-flags.ts";
import { isGroup } from "./group.ts";
import { type Flags, longNames, type Surroundings, type Typed } from "./input.ts";
import { conflictIn, parseValues, unmetRule } from "./values.ts";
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
  const typed: Typed = {};
  for (const [key, flag] of flags) declare(parser, key, flag, typed);
  try {
    parser.parse(reading.rest, { from: "user" });
  } catch (error) {
    throw error instanceof CommanderError
      ? (await import("./usage-errors.ts")).reword(error, reading)
      : error;
  }

  const argumentKeys = flags.flatMap(([key, { isArgument }]) => (isArgument ? key : []));
  for (const [at, key] of argumentKeys.entries()) {
    const values: string[] = [parser.processedArgs[at] ?? []].flat();
    if (values.length > 0) typed[key] = values;
  }
  const conflict = conflictIn(Object.fromEntries(flags), typed);
  if (conflict) throw (await import("./usage-errors.ts")).wrongUsage(conflict, reading.path);
  return typed;
}

function declare(parser: Commander, key: string, flag: Flags[string], typed: Typed): void {
  const { isArgument, isList, short, value } = flag;
  if (isArgument) parser.argument(`[${key}${isList ? "..." : ""}]`);
  for (const [at, name] of longNames(key, flag).entries()) {
    parser.option([at === 0 && short, name, value && "<value>"].filter(Boolean).join(" "));
    // Every name of a flag adds to one list, so repeats and conflicts do not depend on the spelling.
    parser.on(`option:${name.slice(2)}`, (word = "true") => {
      typed[key] ??= [];
      typed[key].push(word);
    });
  }
}
