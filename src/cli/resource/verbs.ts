import { getRecord, listRecords, type PlainRecord } from "../../api/records.ts";
import { shellWord } from "../../auth/printed-commands.ts";
import { fixIfUnknown } from "../../errors.ts";
import { route } from "../../http/address.ts";
import type { Api } from "../../http/client.ts";
import { settle } from "../../http/read-back.ts";
import { type ListView, nameAndId } from "../../terminal/view.ts";
import type { Catalog } from "../catalog.ts";
import { type Command, defineCommand } from "../command.ts";
import * as flag from "../flags.ts";
import type { Flag } from "../input.ts";
import { connect } from "../session.ts";
import { chooseRecord, recordArgument } from "../steps/choosing.ts";
import { LIST_FLAGS, limitOf, showSome } from "../steps/listing.ts";
import { columnsOf, detailOf, MAIN_COLUMNS, type ResourceSpec } from "./spec.ts";

type Wording = Partial<Pick<Command, "summary" | "about" | "examples">>;

interface ListOptions extends Wording {
  /** Said when there are none. */
  empty?: string;
}

export const resource = (spec: ResourceSpec): Resource => new Resource(spec);

/** The plain verbs of a resource. Each is an ordinary command; write one that does not fit by hand, beside them. */
class Resource {
  readonly catalog: Catalog<PlainRecord>;
  /** Names one record, for `chooseRecord`. */
  readonly argument: Flag<string | undefined>;
  readonly #plural: string;
  readonly #group: string;
  readonly #item: `/${string}`;

  constructor(private readonly spec: ResourceSpec) {
    const { noun, plural = `${noun}s`, path, scopes, name } = spec;
    this.#plural = plural;
    this.#group = plural.replaceAll(" ", "-");
    this.#item = `${path}/{${noun.replace(/ (.)/g, (_, first) => first.toUpperCase())}Id}`;
    const telling = columnsOf(spec)
      .filter(({ header, kind }) => header !== "ID" && kind !== "time")
      .slice(0, MAIN_COLUMNS);
    this.catalog = {
      ...spec,
      operations: [`GET ${path}`],
      scope: scopes.read,
      listedBy: `pentestctl ${this.#group} list`,
      list: async (api) => (await this.#readAll(api)).map((record) => this.#asShown(api, record)),
      name: (record) => record[name],
      describe: (record) => telling.map(({ value }) => value(record)),
    };
    this.argument = recordArgument(this.catalog, `The ${noun}, by id or ${name.replace(/url$/, "URL")}`);
  }

  /** A record for JSON: with the derived fields, unless the platform has its own of that name. */
  complete<R extends Partial<PlainRecord>>(api: Api, record: R): R {
    return { ...this.#asShown(api, record), ...record };
  }

  /** How a list of completed records is shown. */
  listView(api: Api, empty = `No ${this.#plural}.`): ListView<PlainRecord> {
    const columns = columnsOf(this.spec).map((column) => ({
      ...column,
      value: (record: PlainRecord) => column.value(this.#asShown(api, record)),
    }));
    return { columns, empty };
  }

  list({ empty, ...wording }: ListOptions = {}): Command {
    const { path, scopes } = this.spec;
    return defineCommand({
      summary: `List ${this.#plural}`,
      effect: "read",
      scopes: [scopes.read],
      operations: [`GET ${path}`],
      input: LIST_FLAGS,
      examples: [`pentestctl ${this.#group} list`],
      ...wording,
      run: async (context, input) => {
        const { api } = await connect(context);
        const rows = (await this.#readAll(api)).map((record) => this.complete(api, record));
        await showSome(context, rows, limitOf(input), this.listView(api, empty));
      },
    });
  }

  get(wording?: Wording): Command {
    const { noun, scopes } = this.spec;
    return defineCommand({
      summary: `Show one ${noun}`,
      effect: "read",
      scopes: [scopes.read],
      operations: [`GET ${this.#item}`],
      input: { id: this.argument },
      examples: [this.#example("get")],
      ...wording,
      run: async (context, input) => {
        const { api } = await connect(context);
        const { id } = await chooseRecord(context, api, this.catalog, input.id);
        const record = await getRecord(api, this.#pathOf(id), noun.replaceAll(" ", "_"));
        await context.out.record(this.complete(api, record), detailOf(this.spec, this.#asShown(api, record)));
      },
    });
  }

  delete(wording?: Wording): Command {
    const { noun, scopes, name } = this.spec;
    return defineCommand({
      summary: `Delete one ${noun}`,
      effect: "destroy",
      scopes: [scopes.write],
      operations: [`DELETE ${this.#item}`],
      input: { id: this.argument, yes: flag.yes },
      examples: [`${this.#example("delete")} --yes`],
      ...wording,
      run: async (context, input) => {
        const { ask, say, out } = context;
        ask.requireConsent(input.yes, `deleting the ${noun}`);
        const { api, announce, command } = await connect(context);
        const { id, record } = await chooseRecord(context, api, this.catalog, input.id);
        const label = `the ${noun} ${nameAndId(record?.[name], id)}`;
        announce();
        await ask.consent(input.yes, `Delete ${label}?`);
        // Not every resource can be read by id, so a lost answer is settled by the list.
        const isGone = async (reader: Api) => (await this.#readAll(reader)).every((other) => other.id !== id);
        await settle(
          api,
          { method: "DELETE", path: this.#pathOf(id) },
          { read: isGone, shows: Boolean },
        ).catch(fixIfUnknown(command(this.#group, "list", "--all")));
        say.done(`Deleted ${label}`);
        if (out.isJson) await out.record({ id, deleted: true });
      },
    });
  }

  #readAll(api: Api): Promise<PlainRecord[]> {
    const { path, listKey = path.slice(path.lastIndexOf("/") + 1).replaceAll("-", "_") } = this.spec;
    return listRecords(api, path, listKey);
  }

  #asShown<R extends Partial<PlainRecord>>({ options }: Api, record: R): R {
    return { ...record, ...this.spec.derive?.(record, options.clock.now()) };
  }

  #pathOf(id: string): string {
    return this.spec.path + route`/${id}`;
  }

  #example(verb: string): string {
    return `pentestctl ${this.#group} ${verb} ${shellWord(this.spec.example)}`;
  }
}
