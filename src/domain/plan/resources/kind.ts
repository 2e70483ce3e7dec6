import type { Operation } from "../../../api/operations.ts";
import type { PlainRecord } from "../../../api/records.ts";
import type { Requirement } from "../../../cli/requirements.ts";
import { type CliError, usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import type { Row } from "../../../http/rows.ts";
import { mayHoldSecret, parseUrl } from "../../../input/url.ts";
import { plural, present } from "../../../terminal/words.ts";
import { type Entry, type Key, nameKeyOf, type Value, type Values } from "../file.ts";
import type { Former } from "../ledger.ts";
import type { Pairable } from "../pairing.ts";
import type { Secret } from "../sent-secrets.ts";
import type { Job } from "../steps/job.ts";
import type { Planner } from "../steps/planner.ts";

/** A key of the file, and the platform's field that it stands for. */
export interface Field extends Key {
  /** Its name in requests and records. */
  field: string;
  /** Its value in a record, where that is not simply the field's. Unset if the record does not tell. */
  of?(record: Row, step: Step, planner: Planner): Promise<Value | undefined> | Value | undefined;
  /** Spells a text, or one item of a list, as `of` would, or throws a usage error. */
  resolve?(typed: string, at: Resolving): Promise<string> | string;
  /** Its part of a request, where that is not simply the field. */
  send?(value: Value, step: Step, job: Job): Row;
  /** Whether what was read back is only another spelling of what was sent. */
  isRespelled?(change: Change): boolean;
  /** Whether to send it, where that is not simply when it differs. */
  differs?(step: Step, planner: Planner): boolean | "cannot tell";
  /** No source says that a record has it. One that lacks it cannot be compared. */
  mayBeHidden?: boolean;
  /** Not every plan of the platform allows a value. */
  needsPlan?: boolean;
  /** What a new record gets if the entry leaves it out. */
  default?: Value;
  /** It names records of this kind, whose ids the field holds. */
  refers?: Kind;
  /** A change makes a replacement. */
  isFixed?: boolean | ((step: Step) => boolean);
  /** A create does not take it, so an update follows. */
  isLater?: boolean;
  /** It names the variable that holds this secret, which no record gives back. */
  secret?: string;
  /** It is a URL, and so may hold a login or a token. */
  isUrl?: boolean;
}

export interface Resolving {
  key: string;
  step: Step;
  planner: Planner;
}

/** A kind of record that a file can hold. The engine does all else. */
export interface Kind extends Pairable {
  noun: string;
  parent?: Kind;
  fields: Record<string, Field>;
  operations: Operation[];
  /** Those that it sends only for a step that waits. */
  toWait?: Operation[];
  requires?: Requirement[];

  list(api: Api, parentId?: string): Promise<PlainRecord[]>;
  /** The field that names a record's own parent, where others list it too. */
  parentField?: string;
  /** The fields that its list lacks. */
  detail?(api: Api, id: string): Promise<Row>;
  /** What `export` writes in place of some of a record's values. */
  exported?(step: Step, taken: Set<string>): Values;

  /** Adds to `step.wanted` what follows from it. */
  complete?(step: Step, planner: Planner): Promise<void> | void;
  twins?: {
    /** Finds the records that a new entry may double, though they have other names. */
    among(others: PlainRecord[], now: number): (step: Step) => PlainRecord[];
    /** The keys in which a twin may differ and still be no more than a double. */
    mayDiffer: string[];
  };
  /** Adds to a planned change what a person must know of it. */
  explain?(step: Step, planner: Planner): void;

  /** The lock that its own command holds while it adds one. */
  lock?: string;
  /** Runs before the question, and may refuse for what the run lacks. */
  prepare?(job: Job, steps: Step[]): Promise<void> | void;
  /** Runs just before its changes, and may hold some back. */
  start?(job: Job, steps: Step[]): Promise<void>;
  /** Resolves with the new record, which has at least its id. */
  create?(job: Job, step: Step, body: Row): Promise<Row>;
  update(job: Job, step: Step, body: Row): Promise<unknown>;
  delete?(job: Job, step: Step): Promise<unknown>;
  /** Says what is left to know, once its changes are shown. */
  report?(job: Job, steps: Step[]): void;
  /** Set if a create is answered with a secret, which is shown only once. */
  secrets?: Secrets;
}

export interface Secrets {
  /** Lists the records, once no unanswered request for a secret can still take effect. */
  settledList(job: Job): Promise<PlainRecord[]>;
  /** The ids of those whose secret nobody has. */
  lostAmong(job: Job, records: PlainRecord[]): Set<string>;
  /** The ids of the records that an older release found under another name than it gave, by that name's spelling. */
  respelled(job: Job): Map<string, string>;
  /** `more` ends the message. */
  loss(job: Job, ids: string[], more: string): CliError;
}

export interface Change {
  key: string;
  old: Value | undefined;
  new: Value | undefined;
  forcesReplacement?: boolean;
  /** The platform does not show the old value, so the new one is sent to be sure. */
  isUnseen?: boolean;
}

/** One record of the file or the platform: what is to become of it, and then how that went. */
export interface Step {
  kind: Kind;
  action: "create" | "update" | "replace" | "delete" | "keep";
  name: string;
  parent?: Step;
  /** Unset for a record that the file does not have. */
  entry?: Entry;
  /** As it was when the plan was made. */
  record?: PlainRecord;
  /** It changes once a record is made. */
  id?: string;
  old: Values;
  wanted: Values;
  changes: Change[];
  /** What a check could not compare. */
  unchecked?: Change[];
  /** The list that its record is in, or will be, as it was when the plan was made. */
  siblings: PlainRecord[];
  /** The records that `wanted` names, by key and item. */
  refers: Record<string, Map<string, Step>>;
  /** The record that this one takes the place of, in this run or an earlier one. */
  former?: Former;

  notes: string[];
  /** How it will spend credits. */
  spends?: string;
  /** The domains that must be verified first. */
  waitsFor?: Step[];
  /** Why `apply` refuses the whole plan. */
  obstacle?: CliError;

  /** Unset while it is only planned, and once it is done. */
  problem?: "secret_lost" | "skipped" | "failed" | "unknown" | "waiting";
  error?: CliError;
  /** Its record, as it was read back. */
  result?: PlainRecord;
  /** For a domain that is waited for: the platform's answer on how to prove it. */
  proof?: unknown;
}

export const isChange = ({ action }: Step): boolean => action !== "keep";

/** Whether it ends with a new record. */
export const isNew = ({ action }: Step): boolean => action === "create" || action === "replace";

/** Whether it ends its record. */
export const isGoing = ({ action }: Step): boolean => action === "delete" || action === "replace";

/** Its old record is deleted, so not even Ctrl-C must keep the new one from being made. */
export const hasBegun = ({ action, id }: Step): boolean => action === "replace" && !id;

/** Stands for a secret that the platform has. */
export const HIDDEN = "(hidden)";

/** A URL that the file does not have may hold a secret, and a plan is pasted into logs and pull requests. */
export function discreet<T>({ kind, entry }: Step, key: string | undefined, value: T): T | string {
  const isRisky = key && kind.fields[key]?.isUrl && entry?.values[key] !== value;
  return isRisky && typeof value === "string" && mayHoldSecret(value)
    ? `${parseUrl(value)?.origin}/...`
    : value;
}

export const shownNameOf = (step: Step): string => discreet(step, nameKeyOf(step.kind), step.name);

/** As a sentence names it: "test user Admin of shop.example". */
export function labelOf(step: Step): string {
  const { kind, parent } = step;
  return present([
    kind.noun,
    kind.shape !== "one entry" && shownNameOf(step),
    parent && `of ${parent.name}`,
  ]).join(" ");
}

/** The secrets that its entry names, as those of this state of its record. */
export function secretsOf({ kind, wanted }: Step, record: PlainRecord | undefined): Secret[] {
  const keys = Object.keys(wanted).filter((key) => kind.fields[key]?.secret);
  return keys.map((key) => ({
    id: record?.id,
    changedAt: record?.updated_at,
    key,
    variable: String(wanted[key]),
  }));
}

export const secretsSentBy = (step: Step): Secret[] =>
  secretsOf(step, step.record).filter(({ key }) => step.changes.some((change) => change.key === key));

/** For a record that the user has not named, since a URL may hold a secret. */
export function safeNameOf({ kind, name, id = name }: Step): string {
  return kind.fields[nameKeyOf(kind) ?? ""]?.isUrl ? id : name;
}

/** A usage error, at its line if the file has the record. */
export function mistakeIn({ entry }: Step, problem: string, at?: Parameters<Entry["error"]>[1]): CliError {
  return entry?.error(problem, at) ?? usageError(problem, at?.fix);
}

/** A parent's list may also have records that another parent shares with it. */
export function isOwnRecord(
  { parentField = "" }: Kind,
  record: PlainRecord,
  parent: Step | undefined,
): boolean {
  return !record[parentField] || record[parentField] === parent?.record?.id;
}

/** "2 repositories", or "the review settings". */
export const countOf = ({ shape, noun, plural: many }: Kind, count: number): string =>
  shape === "one entry" ? `the ${noun}` : plural(count, noun, many);
