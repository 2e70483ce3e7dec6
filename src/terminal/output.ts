import { toJsonText } from "../input/json.ts";
import { delimited } from "./delimited.ts";
import type { Format } from "./formats.ts";
import { inertJson, inertLine } from "./inert.ts";
import type { Filter } from "./jq.ts";
import { markdownDetail, markdownList } from "./markdown.ts";
import type { Messages } from "./messages.ts";
import type { Progress } from "./progress.ts";
import type { Detail, ListView, Screen } from "./view.ts";
import type { Writer } from "./writer.ts";

export interface OutputOptions {
  writer: Writer;
  say: Messages;
  progress: Progress;
  isTerminal: boolean;
  screen(): Screen;
  /** Unset: a table at a terminal, TSV in a pipe. */
  format?: Format;
  filter?: Filter;
  /** Start with a byte-order mark, without which Excel does not read CSV as UTF-8. */
  bom?: boolean;
}

/** Rows that are at hand, or that arrive a page at a time. */
export type Rows<T> = readonly T[] | AsyncIterable<readonly T[]>;

/** Everything that goes to stdout. It alone knows the formats. */
export class Output {
  #hasWritten = false;

  constructor(readonly options: OutputOptions) {}

  get isJson(): boolean {
    return this.options.format === "json" || this.options.format === "ndjson";
  }

  get listFormat(): Format {
    return this.options.format ?? (this.options.isTerminal ? "table" : "tsv");
  }

  /** Whether the reader has gone, so that something was not delivered. */
  get closed(): boolean {
    return this.options.writer.closed;
  }

  /** TSV, CSV and NDJSON are written as the rows arrive. `toJson` gives a row's public shape. */
  async list<T>(rows: Rows<T>, view: ListView<T>, toJson: (row: T) => unknown = (row) => row): Promise<void> {
    const { say } = this.options;
    const format = this.listFormat;
    if (format === "json") return void (await this.write(this.json((await collect(rows)).map(toJson))));
    if (format === "markdown") return void (await this.write(markdownList(await collect(rows), view)));
    if (format === "table") {
      const all = await collect(rows);
      if (all.length === 0 && view.empty) say.note(view.empty);
      return void (await this.write(await this.table(all, view)));
    }

    const cells = (row: T): unknown[] => view.columns.map(({ value }) => value(row));
    if (format === "csv") {
      await this.write(await delimited("csv", [view.columns.map(({ header }) => header)]));
    }
    for await (const page of pagesOf(rows)) {
      const text =
        format === "ndjson" ? this.#ndjson(page.map(toJson)) : await delimited(format, page.map(cells));
      if (!(await this.write(text))) break;
    }
    if (format !== "ndjson") for (const line of view.summary ?? []) say.note(line);
  }

  /** `data` is what JSON shows, `details` what every other format does. */
  async record(data: unknown, details: Detail | Detail[] = []): Promise<void> {
    await this.write(await this.render(data, [details].flat()));
  }

  /** What `record` would write. */
  async render(data: unknown, details: Detail[]): Promise<string> {
    const { format } = this.options;
    if (this.isJson) return this.json(data);
    if (format === "tsv" || format === "csv") {
      const rows = details.map(({ fields, sections = [], lateFields = [] }) => [
        ...fields,
        ...sections,
        ...lateFields,
      ]);
      const header = format === "csv" ? rows.slice(0, 1).map((row) => row.map(([label]) => label)) : [];
      return delimited(format, [...header, ...rows.map((row) => row.map(([, value]) => value))]);
    }
    const merged = details.map((detail) => ({
      ...detail,
      fields: [...detail.fields, ...(detail.lateFields ?? [])],
    }));
    if (format === "markdown") return merged.map(markdownDetail).join("");
    const { renderDetail } = await import("./detail.ts");
    return merged.map((detail) => renderDetail(detail, this.options.screen())).join("\n");
  }

  /** A table and its totals, as text. */
  async table<T>(rows: readonly T[], view: ListView<T>, screen = this.options.screen()): Promise<string> {
    const { renderTable } = await import("./table.ts");
    const summary = (view.summary ?? []).map((line) => `${inertLine(line)}\n`).join("");
    return [rows.length > 0 && renderTable(rows, view.columns, screen), summary].filter(Boolean).join("\n");
  }

  /** One JSON value as text, through `--jq` if given. */
  json(data: unknown, oneLine = this.options.format === "ndjson"): string {
    const { filter } = this.options;
    return filter ? filter(toJsonText(data)) : `${inertJson(toJsonText(data, oneLine ? 0 : 2))}\n`;
  }

  /** For text that is inert already. Resolves with whether it was handed over. */
  write(data: string | Buffer): Promise<boolean> {
    const { progress, writer, isTerminal, bom } = this.options;
    const all = bom && !this.#hasWritten ? `\uFEFF${data}` : data;
    this.#hasWritten = true;
    return isTerminal ? progress.aside(() => writer.write(all)) : writer.write(all);
  }

  #ndjson(items: unknown[]): string {
    const lines = items.map((item) => `${toJsonText(item)}\n`).join("");
    return this.options.filter?.(lines) ?? inertJson(lines);
  }
}

function pagesOf<T>(rows: Rows<T>): AsyncIterable<readonly T[]> | Iterable<readonly T[]> {
  return Symbol.asyncIterator in rows ? rows : [rows];
}

async function collect<T>(rows: Rows<T>): Promise<T[]> {
  const pages: (readonly T[])[] = [];
  for await (const page of pagesOf(rows)) pages.push(page);
  return pages.flat();
}
