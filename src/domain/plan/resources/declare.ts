import { type Having, OPERATIONS, type Operation, type Route, routeWith } from "../../../api/operations.ts";
import { snakeCase } from "../../../cli/input.ts";
import type { FieldFlag, FieldFlags } from "../../../cli/resource/fields.ts";
import type { Listable } from "../../../cli/resource/spec.ts";
import type { Resource } from "../../../cli/resource/verbs.ts";
import { flattened } from "../../../cli/resource/writes.ts";
import { CliError, Exit, ignoringGone } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { oneNew, settle } from "../../../http/read-back.ts";
import type { Row } from "../../../http/rows.ts";
import { textOf } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import type { Field, Kind, Step } from "./kind.ts";

// A kind is made of what its commands have already: a resource, and the flags that are its fields.

/** The key that does what a flag does. */
export function keyOf(flag: FieldFlag, more: Partial<Field> = {}): Field {
  const { help, choices, isList, field = "" } = flag;
  if (choices?.join() === "on,off") return { help, field, type: "boolean", ...more };
  const single = flag.type === "string" ? "text" : "number";
  // A flag cuts its list at blanks, where a file has the items one by one.
  const resolve: Field["resolve"] =
    isList && !choices
      ? undefined
      : (typed, { key }) => String(flag.parse([typed], key, { now: 0, env: {} }));
  const type = isList ? (choices ? "words" : "list") : single;
  return { help, field, type, choices, default: flag.default, resolve, ...more };
}

/** `--on-push` becomes `on_push`. */
export function keysOf(flags: FieldFlags, more?: Partial<Field>): Record<string, Field> {
  const keys = Object.entries(flags).map(([name, flag]): [string, Field] => {
    const key = snakeCase(name);
    return [key, keyOf({ field: key, ...flag }, more)];
  });
  return Object.fromEntries(keys);
}

export const PROSE: Partial<Field> = { type: "prose", nullMeans: "none" };

/** For the name of a record that cannot be renamed. Whatever spelling finds the record is as good as its own. */
export const IDENTITY: Partial<Field> = { isRequired: "always", differs: () => false };

/** A change by id to given values, which does no harm if it arrives twice. */
export function sendAgainSafely(api: Api, to: Route, body?: Row): Promise<unknown> {
  return api.write({ ...to, body, repeatable: true });
}

const parentIds = ({ parent }: Step): string[] => present([parent?.id]);

/** A kind whose requests are the plain ones of its resource, unless `spec` has its own. */
export function kindOf<Name extends Listable & Having<"create"> & Having<"delete">>(
  resource: Resource<Name>,
  spec: Pick<Kind, "key" | "fields"> & Partial<Kind>,
): Kind {
  const { noun, name, requires, idsHoldSlashes } = resource.spec;
  const routes: Listable & Having<"create"> & Having<"delete"> = resource.spec.routes;
  const update = OPERATIONS.filter((one) => one === `${routes}.update`);
  const routeTo = (operation: Operation, ids: string[]): Route => routeWith(operation, ids, idsHoldSlashes);
  const kind: Kind = {
    noun,
    plural: resource.plural,
    requires,
    lock: resource.addingLock,
    spelling: (typed) => typed.trim().toLowerCase(),
    list: (api, parentId) => resource.all(api, present([parentId])),

    async create({ writer: api }, step, body) {
      const isIt = (record: Row): boolean => kind.spelling(textOf(record[name])) === kind.spelling(step.name);
      const proof = oneNew((reader) => resource.all(reader, parentIds(step)), isIt);
      const before = step.siblings;
      const request = { ...routeWith(`${routes}.create`, parentIds(step)), body };
      const answer = await settle(api, request, { ...proof, before });
      const made = flattened(flattened(answer, resource.plural), resource.envelope);
      // Not every answer has a published shape.
      const record = textOf(made.id) ? made : proof.answer(await proof.read(api), before);
      if (record) return record;
      throw new CliError(
        Exit.failure,
        "not_applied",
        `the platform took the request, but lists no new ${noun}`,
      );
    },

    update: ({ writer }, step, body) =>
      sendAgainSafely(
        writer,
        routeTo(`${routes}.update` as Operation, [...parentIds(step), step.id ?? ""]),
        body,
      ),

    delete: ({ writer }, { parent, record }) =>
      sendAgainSafely(writer, routeTo(`${routes}.delete`, present([parent?.record?.id, record?.id]))).catch(
        ignoringGone,
      ),

    ...spec,
    operations: [
      `${routes}.list`,
      `${routes}.create`,
      ...update,
      `${routes}.delete`,
      ...(spec.operations ?? []),
    ],
  };
  return kind;
}
