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
  /** The first two cells of a row are its entry's name and severity. */
  rows: string[][];
}

export interface Entry {
  title: string;
  name: string;
  severity: string;
  fields: [label: string, text: string][];
  /** What is no prose is shown as code. */
  sections: { heading: string; text: string; isProse: boolean }[];
}
