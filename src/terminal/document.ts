import type { Chart } from "./chart.ts";

/** A report for someone who has no terminal. No text in it is inert yet. */
export interface Document {
  title: string;
  /** What it covers, and when it was made. */
  facts: [label: string, text: string][];
  summary: string[];
  headlines: { label: string; value: string; severity?: string }[];
  charts: Chart[];
  /** What the figures leave out. */
  notes: string[];
  tables: DocumentTable[];
  entriesTitle: string;
  entryNames: string[];
}

/** One way to write a document. Its entries can be large, so each is written by itself. */
export interface DocumentForm {
  /** What stands before the entries, and what after them. */
  frame(document: Document): [before: string, after: string];
  entry(entry: Entry, index: number): string;
}

export interface DocumentTable {
  title: string;
  headers: string[];
  /** A cell under "Finding" is an entry's name, and one under "Severity" a severity. */
  rows: string[][];
  /** Said where there are no rows, in place of "None.". */
  empty?: string;
}

export interface Entry {
  title: string;
  name: string;
  severity: string;
  fields: [label: string, text: string][];
  /** What is no prose is shown as code. */
  sections: { heading: string; text: string; isProse: boolean }[];
}
