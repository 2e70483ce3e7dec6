import { endpointOf } from "../api/operations.ts";
import type { Command, NamedCommand } from "./command.ts";
import { type Flag, type Flags, flagName, kebabCase } from "./input.ts";
import { conditionalScopes, operationsOf } from "./needs.ts";
import { describeRequirements } from "./requirements.ts";

/** A command as `schema` prints it. Scripts depend on this shape. */
export interface DescribedCommand extends Pick<Command, "summary" | "effect" | "scopes" | "examples"> {
  name: string;
  description: string | null;
  operations: string[];
  conditional_scopes: ReturnType<typeof conditionalScopes>;
  requires?: string[];
  input: object;
}

export function describeCommand({ path, command }: NamedCommand, all: NamedCommand[]): DescribedCommand {
  return {
    name: path,
    summary: command.summary,
    description: command.about ?? null,
    effect: command.effect,
    scopes: command.scopes,
    conditional_scopes: conditionalScopes(command),
    requires: command.requires && describeRequirements(command.requires),
    operations: operationsOf(command, all).map(endpointOf),
    input: inputSchema(command.input),
    examples: command.examples,
  };
}

const given = (...keys: string[]): object => ({ required: keys.map(kebabCase) });

/** What a script must give: nobody is there to be asked. */
function inputSchema(flags: Flags): object {
  const entries = Object.entries(flags);
  const argumentKeys = entries.filter(([, flag]) => flag.isArgument).map(([key]) => key);
  const property = ([key, flag]: [string, Flag<unknown>]): [string, object] => [
    kebabCase(key),
    {
      description: flag.help,
      ...(flag.isList ? { type: "array", items: valueSchema(flag) } : valueSchema(flag)),
      ...(flag.isArgument ? { "x-position": argumentKeys.indexOf(key) } : { "x-flag": flagName(key) }),
      "x-alias": flag.alias && !flag.isArgument ? flagName(flag.alias) : undefined,
      "x-variable": flag.variable,
    },
  ];
  const rules = entries.flatMap(([key, { conflicts = [], needs, unless }]) => [
    ...conflicts.map((other) => ({ not: given(key, other) })),
    ...(needs ? [{ anyOf: [{ not: given(key) }, ...needs.map((other) => given(other))] }] : []),
    ...(unless ? [{ anyOf: [key, ...unless].map((way) => given(way)) }] : []),
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(property)),
    ...given(...entries.filter(([, flag]) => flag.required && !flag.unless).map(([key]) => key)),
    allOf: rules.length > 0 ? rules : undefined,
    additionalProperties: false,
  };
}

function valueSchema({ type, choices, range, default: fallback }: Flag<unknown>): object {
  return { type, enum: choices, minimum: range?.[0], maximum: range?.[1], default: fallback };
}
