import type { PlainRecord } from "../../../api/records.ts";
import { withRequirements } from "../../../cli/requirements.ts";
import { CliError, Exit, failedWith } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { groupBy, keptIn } from "../../../input/grouping.ts";
import { textsIn } from "../../../input/json.ts";
import { noneWithoutPlan } from "../../schedules/resources.ts";
import {
  asSet,
  type Entry,
  entriesOf,
  nameKeyOf,
  type Values,
  type WorkspaceFile,
  withoutVariable,
} from "../file.ts";
import type { Former } from "../ledger.ts";
import { nameOfEntry, nameOfRecord, pair } from "../pairing.ts";
import { isChange, isOwnRecord, type Kind, mistakeIn, type Resolving, type Step } from "../resources/kind.ts";
import type { SentSecrets } from "../sent-secrets.ts";
import { decide, isHiddenIn, valueIn } from "./deciding.ts";
import type { Snapshot } from "./snapshot.ts";
import { type StepFor, settleTwins } from "./twins.ts";

export interface PlanOptions {
  file: WorkspaceFile;
  prune: readonly Kind[];
  resolveUnit(typed: string, at: Resolving): Promise<string> | string;
  /** The record that an earlier run began to replace. */
  formerOf?(step: Step): Former | undefined;
  sent?: SentSecrets;
  /** What cannot be compared is then no change. */
  isCheck?: boolean;
  fixForDuplicates?(kind: Kind, duplicates: PlainRecord[]): string | undefined;
}

/** All records of one kind, or of one parent: the file's in their order, and then the platform's others. */
export interface Directory {
  steps: Step[];
  /** Those with this id, or else this name. */
  named(typed: string): Step[];
}

/** Compares a file with the platform, one kind at a time and only as far as it is asked. It writes nothing. */
export class Planner {
  readonly #directories = new Map<Kind, Map<Step | undefined, Promise<Directory>>>();
  readonly api: Api;

  constructor(
    readonly snapshot: Snapshot,
    readonly options: PlanOptions,
  ) {
    this.api = snapshot.api;
  }

  /** The steps of these kinds, for what the file does not have too. */
  async stepsOf(kinds: readonly Kind[], within: (parent: Step, kind: Kind) => boolean): Promise<Step[]> {
    await Promise.all(kinds.map((kind) => this.rows(kind.parent ?? kind)));
    const all: Step[][] = [];
    for (const kind of kinds) {
      const parents =
        kind.parent && (await this.directory(kind.parent)).steps.filter((one) => within(one, kind));
      const directories = await Promise.all(
        (parents ?? [undefined]).map((parent) => this.directory(kind, parent)),
      );
      all.push(directories.flatMap(({ steps }) => steps));
    }
    return all.flat();
  }

  /** The platform's list. A parent that does not exist yet has none. */
  async rows(kind: Kind, parent?: Step): Promise<PlainRecord[]> {
    if (parent && !parent.record) return [];
    return this.snapshot.list(kind, parent?.record?.id).catch((error: unknown) => {
      if (kind.requires?.includes("pro") && !this.options.file.sections.get(kind)?.length)
        return noneWithoutPlan(error);
      throw error instanceof CliError
        ? withRequirements(
            error,
            kind.key,
            kind.requires?.filter((one) => one === "pro"),
          )
        : error;
    });
  }

  directory(kind: Kind, parent?: Step): Promise<Directory> {
    const ofKind = keptIn(this.#directories, kind, () => new Map());
    return keptIn(ofKind, parent, () => this.#compare(kind, parent));
  }

  /** Reads a step's record in full, and into the file's terms. */
  async describe(step: Step): Promise<void> {
    const { kind } = step;
    if (!step.record) return;
    const record = await this.snapshot.whole(kind, step.record);
    step.record = record;
    for (const [key, field] of Object.entries(kind.fields)) {
      if (key === nameKeyOf(kind)) step.old[key] = nameOfRecord(kind, record);
      else if (!isHiddenIn(record, field))
        step.old[key] = await (field.of ? field.of(record, step, this) : valueIn(record, field));
    }
  }

  /** Adds values to what a step wants, spelled as the platform would show them. */
  async want(step: Step, values: Values): Promise<void> {
    for (const key of Object.keys(step.kind.fields)) {
      const value = values[key];
      if (value === undefined) continue;
      const items: string[] = [];
      for (const item of typeof value === "boolean" ? [] : textsIn(value))
        items.push(await this.#resolve(step, key, item));
      step.wanted[key] = Array.isArray(value) ? asSet(items) : typeof value === "string" ? items[0] : value;
    }
  }

  /** What the platform has already is right, even if we would refuse to write it. */
  async #resolve(step: Step, key: string, typed: string): Promise<string> {
    const field = step.kind.fields[key];
    if (!field || (!field.refers && textsIn(step.old[key]).includes(typed))) return typed;
    try {
      const text = field.refers ? typed : withoutVariable(typed, key, field);
      return (await field.resolve?.(text, { key, step, planner: this })) ?? text;
    } catch (error) {
      if (!failedWith(error, Exit.usage) || error.details.status) throw error;
      // A record may name another that is gone, or that this credential cannot see.
      if (textsIn(step.record?.[field.field]).includes(typed.replace(/@.*/s, ""))) return typed;
      throw mistakeIn(step, error.message, { key, item: typed, fix: error.details.fix });
    }
  }

  async #compare(kind: Kind, parent: Step | undefined): Promise<Directory> {
    const { file, prune, fixForDuplicates } = this.options;
    const entries = (parent ? parent.entry?.within : file.sections)?.get(kind);
    const rows = await this.rows(kind, parent);
    const records = rows.filter((record) => isOwnRecord(kind, record, parent));
    const place = { kind, parent, siblings: parent?.action === "replace" ? [] : rows };
    const stepFor: StepFor = (record, entry) => this.#stepFor(place, record, entry);

    const fix = (duplicates: PlainRecord[]): string =>
      fixForDuplicates?.(kind, duplicates) ??
      `${kind.takesId ? "add its id to the entry, or " : ""}delete all but one`;
    const pairs = pair(kind, entries ?? [], records, fix);
    const listed = await Promise.all((entries ?? []).map((entry) => stepFor(pairs.get(entry), entry)));
    const paired = new Set(pairs.values());
    const others = new Set(records.filter((record) => !paired.has(record)));
    const isPruned = prune.includes(kind) && (!!entries || parent?.action === "delete");
    await settleTwins(listed, others, { kind, stepFor, isPruned, now: this.api.options.clock.now() });
    const unlisted = await Promise.all(
      [...others].map((record) => this.#stepFor(place, record, undefined, isPruned)),
    );

    const steps = [...listed, ...unlisted];
    const byId = groupBy(steps, ({ record }) => record?.id);
    const byName = groupBy(steps, ({ name }) => kind.spelling(name));
    return { steps, named: (typed) => byId.get(typed) ?? byName.get(kind.spelling(typed)) ?? [] };
  }

  async #stepFor(
    place: Pick<Step, "kind" | "parent" | "siblings">,
    record?: PlainRecord,
    entry?: Entry,
    isPruned = false,
  ): Promise<Step> {
    const { kind } = place;
    const name = entry ? nameOfEntry(kind, entry) : record ? nameOfRecord(kind, record) : "";
    const blank = { old: {}, wanted: {}, changes: [], refers: {}, notes: [] };
    const step: Step = {
      ...place,
      action: isPruned ? "delete" : "keep",
      name,
      entry,
      record,
      id: record?.id,
      ...blank,
    };
    if (!entry && !isPruned) return step;
    await this.describe(step);
    await decide(step, this);
    if (isChange(step)) kind.explain?.(step, this);
    return step;
  }
}

/** The kinds that a run goes through. */
export const kindsOf = (all: readonly Kind[], { file, prune }: Pick<PlanOptions, "file" | "prune">): Kind[] =>
  all.filter((kind) => entriesOf(file, kind) || prune.includes(kind));
