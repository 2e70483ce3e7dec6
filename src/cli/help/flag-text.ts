import type { Command } from "../command.ts";
import { type Flag, type Flags, longNames, nameIn } from "../input.ts";
import { byHeading, type Row } from "./layout.ts";

/** More choices than this would bury the help. */
const MOST_CHOICES_SHOWN = 9;

/** Only a set of filters has more flags than this that can stand in for a required one. */
const MOST_ALTERNATIVES_SHOWN = 5;

const isAlwaysTyped = ({ required, unless }: Flag<unknown>): boolean => !!required && !unless;

function termOf(flag: Flag<unknown>, names: (string | undefined)[]): string {
  const { isArgument, isList, value, choices } = flag;
  if (!isArgument)
    return `${names.filter(Boolean).join(", ")}${value ? ` <${value}${isList && choices ? ",..." : ""}>` : ""}`;
  const name = `${value}${isList ? "..." : ""}`;
  return isAlwaysTyped(flag) ? `<${name}>` : `[${name}]`;
}

function requirementOf(flags: Flags, { required, unless = [] }: Flag<unknown>): string | undefined {
  const others = unless.map((key) => nameIn(flags, key));
  const instead =
    others.length > MOST_ALTERNATIVES_SHOWN
      ? "one of the filters below"
      : others.join(", ").replace(/, (?=[^,]*$)/, " or ");
  const need = `required${instead ? ` unless you give ${instead}` : ""}`;
  return required && (required === "always" ? need : `${need}; a terminal prompts for it`);
}

/** A flag's help, with all that its data says. */
function describe(flags: Flags, flag: Flag<unknown>): string {
  const { help, value, choices = [], needs, conflicts, variable } = flag;
  const names = (keys: string[], between = ", "): string =>
    keys.map((key) => nameIn(flags, key)).join(between);
  const showsChoices =
    choices.length > 0 && choices.length <= MOST_CHOICES_SHOWN && value !== choices.join("|");
  const notes = [
    requirementOf(flags, flag),
    showsChoices && `${flag.isList ? "any" : "one"} of: ${choices.join(", ")}`,
    flag.default !== undefined && `default: ${flag.default}`,
    needs && `needs ${names(needs, " or ")}`,
    conflicts && `not with ${names(conflicts)}`,
    variable && `variable: ${variable}`,
  ].filter(Boolean);
  return `${help}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

/** Arguments first, then flags without a heading, then the other headings. */
export function flagSections(flags: Flags): [title: string, rows: Row[]][] {
  const rank = ({ isArgument, heading }: Flag<unknown>): number => (isArgument ? 0 : heading ? 2 : 1);
  const sorted = Object.entries(flags).sort(([, a], [, b]) => rank(a) - rank(b));
  return byHeading(
    sorted.map(([key, flag]) => [
      flag.isArgument ? "Arguments" : (flag.heading ?? "Flags"),
      [termOf(flag, [flag.short, ...longNames(key, flag)]), describe(flags, flag)],
    ]),
  );
}

export function usageLine(path: string, { input }: Command): string {
  const terms = (keep: (flag: Flag<unknown>) => unknown): string[] =>
    Object.entries(input).flatMap(([key, flag]) =>
      keep(flag) ? termOf(flag, longNames(key, flag).slice(0, 1)) : [],
    );
  const requiredFlags = terms((flag) => !flag.isArgument && isAlwaysTyped(flag));
  const ours = terms((flag) => flag.isArgument && !flag.verbatim);
  return ["pentestctl", path, ...ours, ...requiredFlags, "[flags]", ...terms((flag) => flag.verbatim)].join(
    " ",
  );
}
