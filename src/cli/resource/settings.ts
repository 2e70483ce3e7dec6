import type { Having } from "../../api/operations.ts";
import { CliError, Exit } from "../../errors.ts";
import { type Effect, reflects } from "../../http/read-back.ts";
import { Anything, unwrap } from "../../http/response.ts";
import { asRecord, isRecord, toJsonText } from "../../input/json.ts";
import { didYouMean } from "../../input/near-match.ts";
import { secretsIn, withoutSecrets } from "../../terminal/masking.ts";
import { plural } from "../../terminal/words.ts";
import type { Command } from "../command.ts";
import * as flag from "../flags.ts";
import { flagName } from "../input.ts";
import { either } from "./either.ts";
import { unsent, type Values } from "./fields.ts";
import { showing } from "./reads.ts";
import type { Call, RequestSpec } from "./request.ts";
import { type WriteSpec, writing } from "./writes.ts";

export interface SettingsSpec
  extends Omit<RequestSpec, "operation">,
    Pick<WriteSpec, "effect" | "question" | "before" | "envelope"> {
  /** "PR review settings" */
  noun: string;
  /** The first part of the keys of its `get` and `update` in the table of routes. */
  routes: Having<"get"> & Having<"update">;
}

/** A command that shows some settings, or changes those that its flags name. */
export function settings({ noun, fields, routes, effect, question, before, ...rest }: SettingsSpec): Command {
  const spec = { envelope: "settings", ...rest };
  const title = noun.replace(/^./, (first) => first.toUpperCase());
  const hasLists = Object.values(fields ?? {}).some(({ isList, field }) => isList || field === "");
  const yes = unsent(flag.toggle("Replace a list without asking, even if entries are lost", { short: "-y" }));
  return either(
    showing({ ...spec, operation: `${routes}.get`, title }),
    writing({
      ...spec,
      operation: `${routes}.update`,
      fields: { ...fields, ...(hasLists && { yes }) },
      effect,
      question,
      async before(call) {
        await before?.(call);
        await confirmLosses(call, spec.envelope);
      },
      examples: [],
      proof: (call) => readsTheSame(call, spec.envelope),
      checkWith: (call) => sameWithoutChanges(call, spec),
      // The answer may leave out a field that was saved, so only a read can show that one was not.
      async done(call, answer) {
        if (unheld(call, answer).length > 0) requireHeld(call, await readSettings(call, spec.envelope));
        return `Changed the ${noun}`;
      },
    }),
  );
}

async function readSettings(
  { api, request }: Pick<Call, "api" | "request">,
  envelope: string,
): Promise<Values> {
  return unwrap(await api.get(request, Anything), envelope);
}

/** A list or a map replaces the one that is there. So this shows the entries that would go, and asks. */
async function confirmLosses(call: Call, envelope: string): Promise<void> {
  const { ask, say, invocation } = call.context;
  const replacing = Object.entries(call.values).filter(([, value]) => typeof value === "object");
  if (replacing.length === 0 || !invocation.command.input.yes) return;
  const now = await readSettings(call, envelope);
  const losses = replacing.flatMap(([name, value]) =>
    lostFrom(now[name], value).map((entry) => `${name}: ${entry}`),
  );
  if (losses.length === 0) return;
  const entries = plural(losses.length, "entry", "entries");
  say.line(`This removes ${entries}:`);
  for (const loss of withoutSecrets(losses, secretsIn(now))) say.line(`  ${loss}`);
  const isApproved = !!invocation.input.yes;
  ask.requireConsent(isApproved, `removing ${entries}`);
  await ask.consent(isApproved, `Remove ${entries}?`);
}

function lostFrom(old: unknown, next: unknown): string[] {
  if (Array.isArray(old)) {
    const kept = [next].flat();
    return old.filter((entry) => !kept.some((one) => holds(one, entry))).map((entry) => toJsonText(entry));
  }
  return Object.entries(asRecord(old)).flatMap(([key, value]) => {
    if (Object.hasOwn(asRecord(next), key))
      return lostFrom(value, asRecord(next)[key]).map((lost) => `${key}: ${lost}`);
    return value === null ? [] : [`${key}: ${toJsonText(value)}`];
  });
}

/** Whether a value is the one that was sent. A record may have gained fields, and a list may be in another order. */
function holds(found: unknown, sent: unknown): boolean {
  if (isRecord(sent)) return Object.entries(sent).every(([key, value]) => holds(asRecord(found)[key], value));
  if (!Array.isArray(sent)) return toJsonText(found ?? null) === toJsonText(sent ?? null);
  const list = [found ?? []].flat();
  return list.length <= sent.length && sent.every((entry) => list.some((one) => holds(one, entry)));
}

/** The fields of the change that some settings do not show. A secret never comes back. */
function unheld({ values }: Call, found: Values): string[] {
  return Object.entries(values)
    .filter(([name, value]) => value !== undefined && secretsIn({ [name]: value }).length === 0)
    .filter(([name, value]) => !(name in found || value === null) || !holds(found[name], value))
    .map(([name]) => name);
}

function requireHeld(call: Call, now: Values): void {
  const problems = unheld(call, now).map((name) =>
    name in now
      ? `${name} is ${toJsonText(now[name])}`
      : `it has no setting ${name}${didYouMean(name, Object.keys(now))}`,
  );
  if (problems.length === 0) return;
  const message = withoutSecrets(
    `the platform took the request, but ${problems.join(", and ")}`,
    secretsIn(now),
  );
  throw new CliError(Exit.failure, "not_applied", message);
}

/** The words of this command with only what fills its path, which shows the settings. */
function sameWithoutChanges({ context, ids }: Call, { path = {} }: Pick<RequestSpec, "path">): string[] {
  const places = Object.entries(path).flatMap(([key, { isArgument }], at) =>
    isArgument ? [ids[at] ?? ""] : [flagName(key), ids[at] ?? ""],
  );
  return [...context.invocation.path.split(" "), ...places];
}

/** The proof of a change whose path can be read too, with the same names. */
export function readsTheSame({ request, values }: Call, envelope: string): Effect<unknown> {
  return {
    read: (api) => readSettings({ api, request }, envelope),
    shows: (state) => reflects(asRecord(state), values),
  };
}
