// A workspace file once it is read, and the terms in which it can be declared. docs/workspace.md has the format.

import { type CliError, usageError } from "../../errors.ts";

export const VERSION = 1;
export const MAX_ENTRIES = 1000;
export const FILE_LIMIT = { what: "the file", maxBytes: 2 ** 20 };

/** A list is a set, and is kept sorted. */
export type Value = string | number | boolean | null | string[];
export type Values = Record<string, Value | undefined>;

/** One key of an entry. */
export interface Key {
  help: string;
  /** `prose` is free text. `words` is a list whose items have no blank, so blanks separate them too. */
  type: "text" | "prose" | "number" | "boolean" | "list" | "words";
  choices?: readonly string[];
  /** For the JSON Schema. */
  pattern?: RegExp;
  isRequired?: "always" | "to create";
  /** What `null` stands for, where it is allowed. */
  nullMeans?: string;
  /** Why a list may not be empty. */
  notEmpty?: string;
  /** Corrects or refuses a text while the file is read. No error may quote it, since it could be a secret. */
  read?(typed: string, key: string): string;
}

/** One kind of record in the file. */
export interface Section {
  key: string;
  /** By default a list of entries. A `map` goes from each name to its entry, or to that entry's first other value. */
  shape?: "map" | "one entry";
  /** Its entries stand within those of this one. */
  parent?: Section;
  /** Except in `one entry`, the first is the record's name. */
  fields: Record<string, Key>;
  /** An entry may give its record's id, to rename it or to tell it from another of that name. */
  takesId?: boolean;
  /** The values that follow from others, and need not be typed. */
  implied?(values: Values): Values;
}

/** The entries of each section that stands at one place. One that is left out has no list. */
export type Sections = Map<Section, Entry[]>;

export interface Entry {
  line: number;
  id?: string;
  values: Values;
  within: Sections;
  /** A usage error at the line of a key, or of one item of its list. Without either, at the entry's own. */
  error(problem: string, at?: { key?: string; item?: string; fix?: string }): CliError;
}

export interface WorkspaceFile {
  /** What errors call it. */
  name: string;
  workspace?: string;
  sections: Sections;
}

export const nameKeyOf = ({ shape, fields }: Section): string | undefined =>
  shape === "one entry" ? undefined : Object.keys(fields)[0];

export const isList = ({ type }: Key): boolean => type === "list" || type === "words";

export const asSet = (items: readonly string[]): string[] => [...new Set(items)].sort();

/** All entries of a section, wherever they stand. Unset if the file does not have its key. */
export function entriesOf({ sections }: WorkspaceFile, section: Section): Entry[] | undefined {
  const places = section.parent
    ? (sections.get(section.parent) ?? []).map(({ within }) => within)
    : [sections];
  const lists = places.map((place) => place.get(section)).filter((list) => list !== undefined);
  return lists.length > 0 ? lists.flat() : undefined;
}

/** Whoever writes `${HOST}` expects it to be filled in. Free text may quote one. */
export function withoutVariable(text: string, key: string, { type }: Key): string {
  if (type === "prose" || !/\$\{|\{\{/.test(text)) return text;
  throw usageError(`${key} holds a variable, and none is filled in`);
}
