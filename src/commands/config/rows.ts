import type { Command } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { type Key, PLAIN_KEYS, parseKey, type Values } from "../../config/keys.ts";
import type { Preferences, Setting } from "../../config/preferences.ts";
import { union } from "../../input/sets.ts";

/** What every `config` command declares. */
export const ON_THIS_MACHINE = {
  effect: "local",
  role: "shows settings",
} satisfies Partial<Command>;

export const keyArgument = flag.required(
  flag.argument(
    flag.single(
      "key",
      "The setting: provider, collection, sla, match, read-only or profiles.NAME; in a project also account or workspace",
      parseKey,
      {
        completes: [...PLAIN_KEYS, "profiles."],
      },
    ),
  ),
);

/** A key as JSON shows it. */
export interface Row {
  key: Key;
  value: Values[Key] | null;
  source: Setting["source"] | "default";
  from: string | null;
  /** Why the value does not always apply. */
  note: string | null;
}

/** Says what is wrong with the files, which stops every other command. */
export function warnOfProblems({ say }: Context, { warnings, errors }: Preferences): void {
  for (const warning of warnings) say.warn(warning);
  for (const { message, details } of errors) say.warn(message, details.fix);
}

/** The value in force for each key, or with `onlyProject` what the project's file says. */
export function rowsOf(context: Context, onlyProject: boolean): Row[] {
  const { preferences } = context;
  const rowOf = (setting: Setting): Row => ({ ...setting, note: noteOn(context, setting) ?? null });
  if (onlyProject) return preferences.all.filter(({ source }) => source === "project").map(rowOf);
  const keys = union<Key>(
    PLAIN_KEYS,
    preferences.all.map(({ key }) => key),
  );
  const collection = preferences.collectionFor(preferences.get("provider")?.value);
  return keys.map((key) => {
    const setting = (key === "collection" && collection) || preferences.get(key);
    return setting
      ? rowOf(setting)
      : { key, value: key === "read-only" ? false : null, source: "default", from: null, note: null };
  });
}

function noteOn(context: Context, { key, source }: Setting): string | undefined {
  if (key === "collection") {
    const provider = context.preferences.of(source, "provider")?.value;
    return provider ? `only with ${provider}` : "not used: no provider is stored beside it";
  }
  return key === "account" && source === "project" && context.wanted.token
    ? "not used: a token is given"
    : undefined;
}
