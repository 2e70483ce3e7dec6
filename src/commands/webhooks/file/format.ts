import type { Webhook } from "../../../api/webhooks.ts";
import type { CliError } from "../../../errors.ts";

// The file that `export` writes and `apply` reads.

export const VERSION = 1;
export const MOST_ENTRIES = 1000;
export const FILE_LIMIT = { what: "the file of webhooks", maxBytes: 2 ** 20 };

/** What is left out is left alone. */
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

export const unitOf = ({ business_unit }: Webhook): string | null =>
  typeof business_unit === "string" && business_unit !== "" ? business_unit : null;

export const eventsOf = ({ events }: Webhook): string[] =>
  plainEvents(Array.isArray(events) ? events.map(String) : []);

/** Two lists that mean the same come out the same. */
export function plainEvents(names: string[]): string[] {
  return names.includes("*") ? ["*"] : [...new Set(names)].sort();
}
