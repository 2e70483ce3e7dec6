import type { Scope } from "../auth/scopes.ts";
import type { Operation } from "../http/address.ts";
import type { Api } from "../http/client.ts";
import type { RecordKind } from "../input/reference.ts";
import type { Rows } from "../terminal/view.ts";

export interface Identified {
  id: string;
}

/** The records of one kind, as pickers, Tab and look-ups by name see them. */
export interface Catalog<T extends Identified = Identified> {
  noun: string;
  /** What `list` sends, and needs. */
  operations: Operation[];
  scope?: Scope;
  /** The command that shows them, for the fix of an error. */
  listedBy?: string;
  /** It may stop after `most`. */
  list(api: Api, most: number): Rows<T> | Promise<readonly T[]>;
  /** What tells a record from the others, besides its id. */
  describe(record: T): unknown[];
  /** What can stand for its id. */
  name?(record: T): unknown;
  /** Set if a name can be told by its look, so that an id needs no look-up. */
  isName?(typed: string): boolean;
  /** Tab offers the name, and not the id. */
  isKnownByName?: boolean;
  /** One that is not, such as a revoked token, is not offered, and yields its name to one that is. */
  isCurrent?(record: T): boolean;
  /** Set if a link to the dashboard can stand for its id. */
  link?: RecordKind;
}

/** `record` is there if the list was read on the way. */
export interface Chosen<T> {
  id: string;
  record?: T;
}
