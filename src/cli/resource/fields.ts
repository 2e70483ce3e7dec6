import { usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { cleanSecret, secretLimit } from "../../input/secret.ts";
import { isCatalog } from "../catalog.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { type Flag, nameIn, snakeCase } from "../input.ts";
import { chooseRecord } from "../steps/choosing.ts";
import { readJsonObject } from "../steps/json-input.ts";
import { findRecord } from "../steps/naming.ts";

// Flags that are the fields of a request. `loginUrl` is sent as `login_url`, and a record's name as its id.

export interface FieldFlag<T = unknown> extends Flag<T> {
  /** Its name in the request, where the key does not give that. With "", its value holds several fields. */
  field?: string;
  convert?(value: NonNullable<T>, context: Context, api: Api): unknown;
  isUnsent?: boolean;
  /** Set if it names the file of a secret, which a person is asked for unseen. */
  secret?: { what: string; clean(raw: string | Buffer, what: string): string };
}

export type FieldFlags = Record<string, FieldFlag>;
export type Values = Record<string, unknown>;

export function sentAs<T>(field: string, given: Flag<T>, convert?: FieldFlag<T>["convert"]): FieldFlag<T> {
  return { ...given, field, convert };
}

/** A flag that only steers the command. */
export const unsent = (given: Flag<unknown>): FieldFlag => ({ ...given, isUnsent: true });

/** A setting that is left as it is unless the flag is given. */
export function onOrOff(field: string, help: string): FieldFlag {
  return sentAs(field, flag.choice("on|off", help, ["on", "off"]), (word) => word === "on");
}

/** For fields that have no flag, or whose names are not published. */
export const INPUT_FILE = sentAs(
  "",
  flag.file("A JSON file with the fields to send; - is stdin"),
  (path, context) => readJsonObject(context, path, "the input"),
);

/** The same, beside flags for the usual fields. `examples` are some that have no flag. */
export const moreFields = (examples: string): FieldFlag<string | undefined> => ({
  ...INPUT_FILE,
  help: `A JSON file with more fields to send, such as ${examples}; - is stdin`,
});

/** A token or key, from a file or stdin. */
export function secretField(field: string, what: string, clean = cleanSecret): FieldFlag<string | undefined> {
  const read = async (path: string, context: Context): Promise<string> => {
    const secret = clean(await context.read(path, secretLimit(what)), what);
    // cmd's `echo` leaves a blank, so one counts only where quotes show that it is meant.
    if (secret !== secret.trim()) {
      const fix = "remove the blank, or if it belongs there, put the whole between double quotes";
      throw usageError(`${what} starts or ends with a blank`, fix);
    }
    return /^"(\s.*|.*\s)"$/.exec(secret)?.[1] ?? secret;
  };
  return {
    ...sentAs(field, flag.file(`The file that holds ${what}; - is stdin`), read),
    secret: { what, clean },
  };
}

const fieldName = (key: string, { field }: FieldFlag): string => field ?? snakeCase(key);

/** The fields that the command line gives. A person is asked for those that are required. */
export async function readFields(
  context: Context,
  api: Api,
  flags: FieldFlags,
  parentId = "",
): Promise<Values> {
  let values: Values = {};
  for (const [key, one] of Object.entries(flags)) {
    if (one.isUnsent) continue;
    const value = await fieldValue(context, api, key, narrowed(one, parentId));
    const name = fieldName(key, one);
    const given = value === undefined ? {} : name ? { [name]: value } : (value ?? {});
    values = joinFields(values, given);
  }
  return values;
}

/** Neither may win in silence where both give a field, as `--input` and a flag can. */
export function joinFields(some: Values, more: object): Values {
  const given = Object.entries(more).filter(([, value]) => value !== undefined);
  const [twice] = given.find(([field]) => some[field] !== undefined) ?? [];
  if (twice) throw usageError(`${twice} is given twice: by a flag, and in a JSON file`);
  return { ...some, ...Object.fromEntries(given) };
}

/** A flag that names a record of another one looks only among those of `parentId`. */
export function narrowed<F extends Flag<unknown>>(one: F, parentId: string): F {
  const { completes } = one;
  return isCatalog(completes) && completes.parent
    ? { ...one, completes: completes.parent.narrow(parentId) }
    : one;
}

async function fieldValue(context: Context, api: Api, key: string, one: FieldFlag): Promise<unknown> {
  const { typed, input } = context.invocation;
  if (!typed[key] && one.default === undefined) {
    const isWanted = one.required && !one.unless?.some((other) => typed[other]);
    return isWanted ? askFor(context, api, key, one) : undefined;
  }
  const value = input[key] as NonNullable<unknown>;
  const { completes, convert } = one;
  if (convert) return convert(value, context, api);
  if (!isCatalog(completes)) return value;
  const ids: string[] = [];
  for (const word of [value].flat()) ids.push((await findRecord(context, api, completes, String(word))).id);
  return Array.isArray(value) ? [...new Set(ids)] : ids[0];
}

async function askFor(context: Context, api: Api, key: string, one: FieldFlag): Promise<unknown> {
  const { ask, clock, system } = context;
  const { completes, choices, help, secret, convert } = one;
  const name = nameIn({ [key]: one }, key);
  if (isCatalog(completes)) return (await chooseRecord(context, api, completes, undefined, name)).id;
  if (secret) {
    return secret.clean(
      await ask.secret({ message: `Type or paste ${secret.what}:`, flag: name }),
      secret.what,
    );
  }
  const question = { message: `${help}:`, flag: name };
  const parse = (word: string): unknown => one.parse([word], name, { now: clock.now(), env: system.env });
  const value = choices
    ? parse(
        await ask.pickOne(
          question,
          choices.map((word) => ({ name: word, value: word })),
        ),
      )
    : await ask.text(question, parse);
  return convert ? convert(value as NonNullable<unknown>, context, api) : value;
}
