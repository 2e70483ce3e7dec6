import type { CliError } from "../../../errors.ts";

// The file that `export` writes and `apply` reads.

export const VERSION = 1;
export const MAX_ENTRIES = 1000;
export const FILE_LIMIT = { what: "the file of webhooks", maxBytes: 2 ** 20 };

/** A key that an entry leaves out keeps its value on the platform. */
export interface Entry {
  line: number;
  url: string;
  events: { name: string; line: number }[];
  active?: boolean;
  /** Null for the whole workspace. */
  unit?: string | null;
}

export interface WebhookFile {
  entries: Entry[];
  errorAt(line: number, problem: string, fix?: string): CliError;
}
