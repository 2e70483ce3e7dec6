import { union, without } from "../../input/sets.ts";
import type { Command } from "../command.ts";
import type { Flag } from "../input.ts";

/**
 * One command for two related requests. `other` runs if any flag is given that only it has, and those flags bring
 * its scopes. The words are those of `usual`, and the examples those of both.
 */
export function either(usual: Command, other: Command): Command {
  const only = (one: Command, rest: Command): string[] =>
    without(Object.keys(one.input), Object.keys(rest.input));
  const triggers = without(only(other, usual), ["yes"]);
  const rivals = only(usual, other);
  const vital = triggers.filter((key) => other.input[key]?.required);
  const isChange = usual.effect === "read" && other.effect !== "read";

  const asTrigger = (key: string, own: Flag<unknown>): Flag<unknown> => ({
    ...own,
    required: undefined,
    unless: undefined,
    needs: own.needs ?? (vital.length > 0 && !vital.includes(key) ? vital : undefined),
    conflicts: rivals.length > 0 ? union(own.conflicts ?? [], rivals) : own.conflicts,
    scopes: [
      ...(own.scopes ?? []),
      ...without(other.scopes, usual.scopes).map((scope) => ({
        scope,
        when: isChange ? "for a change" : undefined,
      })),
    ],
    notReadOnly: other.notReadOnly,
    changes: isChange,
  });
  const input = { ...other.input, ...usual.input };
  for (const key of rivals) {
    const own = input[key];
    if (own?.required) input[key] = { ...own, unless: triggers };
  }
  for (const [key, own] of Object.entries(other.input)) {
    if (triggers.includes(key)) input[key] = asTrigger(key, own);
  }

  return {
    ...usual,
    effect: isChange ? other.effect : usual.effect,
    requires:
      usual.requires || other.requires ? union(usual.requires ?? [], other.requires ?? []) : undefined,
    operations: union(usual.operations, other.operations),
    examples: [...usual.examples, ...other.examples],
    input,
    run: (context, values) =>
      (triggers.some((key) => context.invocation.typed[key]) ? other : usual).run(context, values),
  };
}
