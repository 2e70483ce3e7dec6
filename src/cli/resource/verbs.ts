import { notFound } from "../../api/naming.ts";
import type { Having, Operation } from "../../api/operations.ts";
import type { PlainRecord } from "../../api/records.ts";
import { commandLine } from "../../auth/printed-commands.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { type Effect, oneNew, reflects } from "../../http/read-back.ts";
import type { Row } from "../../http/rows.ts";
import { nameAndId, textOf } from "../../terminal/view.ts";
import type { Command } from "../command.ts";
import { nameIn } from "../input.ts";
import type { Session } from "../session.ts";
import type { Values } from "./fields.ts";
import { type ListSpec, listing, readAnswer, type ShowSpec } from "./reads.ts";
import { Records } from "./records.ts";
import { type Call, declared, prepare, type RequestSpec } from "./request.ts";
import type { Listable, ResourceSpec } from "./spec.ts";
import { flattened, showDeleted, showResult, type WriteSpec, writing } from "./writes.ts";

export const resource = <Name extends Listable>(spec: ResourceSpec<Name>): Resource<Name> =>
  new Resource(spec);

/** `verb` is the command's last word, where that is not the method's name. */
type Options<Spec> = Partial<Spec> & { verb?: string };

export type ChangeSpec = Partial<WriteSpec> & Pick<WriteSpec, "summary" | "examples" | "operation" | "done">;

/** A resource that has this verb in the table of routes. Calling the verb on another does not compile. */
type With<Verb extends string> = Resource<Listable & Having<Verb>>;

/** The plain verbs of a resource. Each is an ordinary command; write one that does not fit by hand, beside them. */
export class Resource<Name extends Listable> extends Records<Name> {
  list(options: Options<ListSpec> = {}): Command {
    const { requires, within } = this.spec;
    return listing({
      summary: `List ${this.plural}`,
      examples: [commandLine(undefined, ...this.listWords(within && [within.example]))],
      operation: this.listOperation,
      requires,
      path: this.listPath,
      empty: `No ${this.plural}${options.fields ? " match" : ""}.`,
      complete: (row, { api }) => this.complete(api, row),
      columns: ({ context }) => this.columnsFor(context.clock.now()),
      ...options,
    });
  }

  get(this: With<"get">, { pick, ...options }: Options<RequestSpec & Pick<ShowSpec, "pick">> = {}): Command {
    return this.#showing(`${this.spec.routes}.get`, options, async (call) => {
      const answer = await readAnswer(call);
      const record = flattened(pick ? pick(answer) : answer, this.envelope);
      if (!this.spec.columns || record.id !== undefined) return record;
      throw new CliError(Exit.failure, "bad_response", `the answer is no ${this.spec.noun}: it has no id`);
    });
  }

  /** For a resource whose list has all of a record, and that cannot be read by id. */
  getFromList(): Command {
    return this.#showing(this.listOperation, {}, (call) => this.named(call));
  }

  /**
   * After a lost answer, the one new record that has the name which was sent is the proof. `once` is for a platform
   * that would take a second record of that name.
   */
  create(
    this: With<"create">,
    { once, ...options }: Options<WriteSpec & { once: true }> & Pick<WriteSpec, "examples" | "fields">,
  ): Command {
    const { noun, routes, requires, name } = this.spec;
    return writing({
      summary: `Add a ${noun}`,
      operation: `${routes}.create`,
      [once ? "alsoNeeds" : "alsoSends"]: [this.listOperation],
      requires,
      path: this.listPath,
      envelope: this.envelope,
      proof: (call) => this.appears(call),
      checkWith: ({ ids }) => [...this.listWords(ids), "--all"],
      done: ({ values }, answer) => `Added the ${noun} ${nameAndId(values[name], answer.id)}`,
      show: (call, answer) => this.showChanged(call, answer),
      guard: async (call) => {
        if (once) call.existing = await this.refuseDuplicate(call, call.values[name], call.ids);
      },
      ...options,
    });
  }

  update(
    this: With<"update">,
    options: Options<WriteSpec> & Pick<WriteSpec, "examples" | "fields">,
  ): Command {
    const ways = Object.entries(options.fields ?? {}).flatMap(([key, { isUnsent }]) => (isUnsent ? [] : key));
    const command = this.change({
      ...this.#onOne(`${this.spec.routes}.update`, "update", `Change a ${this.spec.noun}`),
      done: ({ subject }) => `Changed ${subject}`,
      ...options,
    });
    return {
      ...command,
      run(context, input) {
        if (ways.some((key) => context.invocation.typed[key])) return command.run(context, input);
        throw usageError(
          `nothing to change; give any of ${ways.map((key) => nameIn(command.input, key)).join(", ")}`,
        );
      },
    };
  }

  delete(this: With<"delete">, { verb = "delete", ...options }: Options<WriteSpec> = {}): Command {
    const word = verb.replace(/^./, (first) => first.toUpperCase());
    const spec = this.#onOne(`${this.spec.routes}.delete`, verb, `${word} one ${this.spec.noun}`);
    return this.action({
      ...spec,
      examples: [`${spec.examples[0]} --yes`],
      effect: "destroy",
      question: ({ subject }) => `${word} ${subject}?`,
      // Not every resource can be read by id, so a lost answer is settled by the list.
      proof: (call) => ({ read: async (api) => !(await this.find(api, call.ids)), shows: Boolean }),
      done: ({ subject }) => `${word}d ${subject}`,
      show: showDeleted,
      ...options,
    });
  }

  /** A change to a record's fields. After a lost answer, the list is the proof if it has the new values. */
  change(options: ChangeSpec): Command {
    const { readsBack = ({ values }: Call): Values => values } = options;
    const proof = (call: Call): Effect<unknown> => ({
      before: call.record,
      read: async (api) => (await this.find(api, call.ids)) ?? {},
      shows: (record: Row) => "id" in record && reflects(record, readsBack(call)),
    });
    return this.action({ proof, ...options });
  }

  /** Any other request about one record. */
  action(options: ChangeSpec): Command {
    return writing({
      requires: this.spec.requires,
      path: this.itemPath,
      envelope: this.envelope,
      checkWith: ({ ids }) => [...this.listWords(ids), "--all"],
      show: (call, answer) => this.showChanged(call, answer),
      ...options,
    });
  }

  /** The record that the last of `ids` names, as the list has it now. */
  async find(api: Api, ids: string[]): Promise<Row | undefined> {
    return (await this.all(api, ids)).find(({ id }) => id === ids.at(-1));
  }

  /** The record that a call names. Its list is read only if that was not done on the way. */
  async named({ api, ids, record }: Pick<Call, "api" | "ids" | "record">): Promise<Row> {
    const found = record ?? (await this.find(api, ids));
    if (!found) throw notFound(this.catalog, ids.at(-1) ?? "");
    return found;
  }

  /** The guard of a create reads the list with this. No other run on this machine adds to it until this one ends. */
  async allBeforeAdding({ api, lock }: Session, ids: string[] = []): Promise<PlainRecord[]> {
    await lock(this.addingLock);
    return this.all(api, ids);
  }

  /** A second record of one name is most likely a second run, and then neither can be named. Resolves with the list. */
  async refuseDuplicate(session: Session, wanted: unknown, ids: string[] = []): Promise<PlainRecord[]> {
    const all = await this.allBeforeAdding(session, ids);
    const duplicate = all.find((record) => !!wanted && record[this.spec.name] === wanted);
    if (duplicate) throw this.existsAlready(session, duplicate, ids);
    return all;
  }

  existsAlready({ command }: Session, duplicate: PlainRecord, ids: string[] = []): CliError {
    const { name, noun } = this.spec;
    const fix = `give the new one another ${name}, or see that one with: ${command(...this.listWords(ids))}`;
    return usageError(`the ${noun} ${nameAndId(duplicate[name], duplicate.id)} exists already`, fix);
  }

  /** The proof of a create: a new record with the name that was sent. */
  appears({ ids, values, existing }: Call): Effect<unknown> {
    const { name, spelling = String } = this.spec;
    const matches = (record: Row): boolean =>
      spelling(textOf(record[name])) === spelling(textOf(values[name]));
    return { ...oneNew((api) => this.all(api, ids), matches), before: existing };
  }

  /** An answer without an id is no record, and is shown as it came. */
  async showChanged({ context, api }: Call, answer: Row): Promise<void> {
    if ((this.spec.idField ?? "id") in answer) await this.show(context, api, answer);
    else await showResult(context, answer);
  }

  /** The lock that every command holds while it adds one. */
  get addingLock(): string {
    return `adding a ${this.spec.noun}`;
  }

  get envelope(): string {
    return this.spec.envelope ?? this.spec.noun.replaceAll(" ", "_");
  }

  #showing(operation: Operation, options: Options<RequestSpec>, read: (call: Call) => Promise<Row>): Command {
    const spec = {
      ...this.#onOne(operation, options.verb ?? "get", `Show one ${this.spec.noun}`),
      ...options,
    };
    const run: Command["run"] = async (context) => {
      const call = await prepare(context, spec);
      await this.show(context, call.api, await read(call));
    };
    return { ...declared(spec), effect: "read", run };
  }

  #onOne(operation: Operation, verb: string, summary: string): RequestSpec {
    const { requires, example, within } = this.spec;
    return {
      summary,
      examples: [commandLine(undefined, ...this.words(verb, within?.example), example)],
      operation,
      requires,
      path: this.itemPath,
    };
  }
}
