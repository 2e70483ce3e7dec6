import type { Plan, Workspace } from "./model.ts";
import type { Platform } from "./platform.ts";

// Written from the API's reference, and not from the client's declarations: a wrong path or scope must not
// agree with itself.

/** A kind of record that is listed whole, read and deleted. */
export interface PlainResource {
  /** For errors. */
  noun: string;
  path: string;
  /** The field of the answer that holds the list. */
  listKey: string;
  scopes: { read: string; write: string };
  /** The plans that have it, if not all do. */
  plans?: Plan[];
  idPrefix: string;
  /** What the first workspace starts with. */
  samples(acme: Workspace, platform: Platform): Record<string, unknown>[];
}

export const PLAIN_RESOURCES: PlainResource[] = [];
