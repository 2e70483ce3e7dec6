export const FORMATS = ["table", "tsv", "csv", "markdown", "json", "ndjson"] as const;

export type Format = (typeof FORMATS)[number];
