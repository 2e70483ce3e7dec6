import { deleteRecord, getRecord, listRecords, type PlainRecord } from "../api/records.ts";
import { shellWord } from "../auth/printed-commands.ts";
import type { Scope } from "../auth/scopes.ts";
import { fixIfUnknown } from "../errors.ts";
import { route } from "../http/address.ts";
import type { Api, Query } from "../http/client.ts";
import {
  type Column,
  type Detail,
  type Field,
  type Kind,
  nameAndId,
  otherFields,
  textOf,
} from "../terminal/view.ts";
import { type Command, defineCommand } from "./command.ts";
import * as flag from "./flags.ts";
import type { Flag } from "./input.ts";
import { connect } from "./session.ts";
import { type Catalog, chooseRecord, recordArgument } from "./steps/choosing.ts";
import { LIST_FLAGS, limitOf, showSome } from "./steps/listing.ts";

/** A picker shows this many columns after the id, and a narrow table keeps them. */
const MAIN_COLUMNS = 3;

/** A kind of record whose list comes whole, with each record at `path/{nounId}`. */
export interface ResourceSpec extends Pick<Catalog<PlainRecord>, "noun" | "isName" | "isCurrent" | "link"> {
  path: `/${string}`;
  scopes: { read: Scope; write: Scope };
  /** The field that can stand for the id. */
  name: string;
  /** A name or id in the sandbox, for the examples. */
  example: string;
  /** What follows the id, the most telling first. Each is a field, or a function of the record. */
  columns: [header: string, value: string | ((record: PlainRecord) => unknown), kind?: Kind][];
  /** Fields that we work out, such as `state`. Columns can name them, and JSON has them. */
  derive?(record: Partial<PlainRecord>, now: number): object;
  /** One record for a person. Without this, it shows the columns and then every other field. */
  detail?(record: PlainRecord): Detail;
}

type Wording = Partial<Pick<Command, "summary" | "about" | "examples">>;

/** The plain verbs of a resource. Each is an ordinary command; write one that does not fit by hand, beside them. */
export function resource(spec: ResourceSpec) {
  const { noun, path, scopes, name } = spec;
  const word = noun.replaceAll(" ", "-");
  const item = `${path}/{${noun.replace(/ (.)/g, (_, first) => first.toUpperCase())}Id}` as const;
  const columns = columnsOf(spec);
  const pathOf = (id: string): string => path + route`/${id}`;
  const envelope = noun.replaceAll(" ", "_");
  const example = (verb: string): string => `pentestctl ${word}s ${verb} ${shellWord(spec.example)}`;

  /** A field of the platform's own is never overwritten. */
  const complete = <R extends Partial<PlainRecord>>({ options }: Api, record: R): R => ({
    ...record,
    ...spec.derive?.(record, options.clock.now()),
    ...record,
  });
  const readAll = async (api: Api, query?: Query): Promise<PlainRecord[]> =>
    (await listRecords(api, path, query)).map((record) => complete(api, record));
  const catalog: Catalog<PlainRecord> = {
    ...spec,
    operations: [`GET ${path}`],
    scope: scopes.read,
    list: (api) => readAll(api),
    name: (record) => record[name],
    describe: (record) => columns.slice(1, 1 + MAIN_COLUMNS).map(({ value }) => value(record)),
  };
  const nameHeader = spec.columns
    .find(([, value]) => value === name)?.[0]
    .replace(/^.[a-z]/, (start) => start.toLowerCase());
  const argument = recordArgument(catalog, `The ${noun}, by id or ${nameHeader ?? name}`);

  return {
    catalog,
    argument,
    complete,

    /** Each of `filters` is sent as the query parameter that has its key. */
    list: ({
      filters = {},
      empty = `No ${noun}s.`,
      ...wording
    }: Wording & { filters?: Record<string, Flag<Query[string]>>; empty?: string } = {}) =>
      defineCommand({
        summary: `List ${noun}s`,
        effect: "read",
        scopes: [scopes.read],
        operations: [`GET ${path}`],
        input: { ...filters, ...LIST_FLAGS },
        examples: [`pentestctl ${word}s list`],
        ...wording,
        async run(context, { limit, all, ...query }) {
          const { api } = await connect(context);
          await showSome(context, await readAll(api, query), limitOf({ limit, all }), { columns, empty });
        },
      }),

    get: (wording?: Wording) =>
      defineCommand({
        summary: `Show one ${noun}`,
        effect: "read",
        scopes: [scopes.read],
        operations: [`GET ${item}`],
        input: { id: argument },
        examples: [example("get")],
        ...wording,
        async run(context, input) {
          const { api } = await connect(context);
          const { id } = await chooseRecord(context, api, catalog, input.id);
          const record = complete(api, await getRecord(api, pathOf(id), envelope));
          await context.out.record(record, spec.detail?.(record) ?? detailOf(spec, record));
        },
      }),

    delete: (wording?: Wording) =>
      defineCommand({
        summary: `Delete a ${noun}`,
        effect: "destroy",
        scopes: [scopes.write],
        operations: [`DELETE ${item}`, `GET ${item}`],
        input: { id: argument, yes: flag.yes },
        examples: [`${example("delete")} --yes`],
        ...wording,
        async run(context, input) {
          const { ask, say, out } = context;
          ask.requireConsent(input.yes, `deleting a ${noun}`);
          const { api, announce, command } = await connect(context);
          const { id, record } = await chooseRecord(context, api, catalog, input.id);
          const label = `the ${noun} ${nameAndId(record?.[name], id)}`;
          announce();
          await ask.consent(input.yes, `Delete ${label}?`);
          await deleteRecord(api, pathOf(id), envelope).catch(fixIfUnknown(command(`${word}s`, "get", id)));
          say.done(`Deleted ${label}`);
          if (out.isJson) await out.record({ id, deleted: true });
        },
      }),
  };
}

function columnsOf({ columns }: ResourceSpec): Column<PlainRecord>[] {
  const own = columns.map(
    ([header, value, kind], index): Column<PlainRecord> => ({
      header,
      kind,
      value: typeof value === "string" ? (record) => record[value] : value,
      optional: index >= MAIN_COLUMNS,
    }),
  );
  return [{ header: "ID", value: ({ id }) => id, kind: "id" }, ...own];
}

function detailOf(spec: ResourceSpec, record: PlainRecord): Detail {
  const shown = spec.columns.flatMap(([, value]) => (typeof value === "string" ? value : []));
  const fields = columnsOf(spec).map(({ header, value, kind }): Field => [header, value(record), kind]);
  return {
    title: textOf(record[spec.name]) || record.id,
    fields,
    lateFields: otherFields(record, ["id", ...shown].join(" ")),
  };
}
