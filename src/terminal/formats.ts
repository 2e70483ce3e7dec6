export const FORMATS = {
  table: "The default at a terminal. It wraps and shortens text, and leaves out lesser columns, to fit",
  tsv: "The default for a list in a pipe: every column, and no header",
  csv: "Every column, with a header. For Excel, add --bom",
  markdown: "A table or a short report, fit for a job summary",
  json: "The API's own records; a list is an array. --json is short for this",
  ndjson: "JSON with one record on each line, written as the pages arrive",
};

export type Format = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as Format[];
