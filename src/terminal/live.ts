import { timeOf } from "../input/time.ts";
import type { ChosenColumns } from "./columns.ts";
import { delimited } from "./delimited.ts";
import { inertLine } from "./inert.ts";
import { markdownHead, markdownRow } from "./markdown.ts";
import type { Output } from "./output.ts";
import { type Column, displayTone, textOf } from "./view.ts";

/** Prints rows as they happen, a line each. JSON becomes NDJSON, since the list has no end. */
export class LiveList<T> {
  #started = false;
  #pending: string[] = [];
  #flushed: Promise<boolean> | undefined;

  static async open<T>(out: Output, columns: Column<T>[]): Promise<LiveList<T>> {
    const chosen = await out.choose(columns, (row) => row);
    return new LiveList(out, chosen?.columns ?? columns, chosen);
  }

  private constructor(
    private readonly out: Output,
    private readonly columns: Column<T>[],
    private readonly chosen?: ChosenColumns<T>,
  ) {}

  /** Resolves with whether the line was handed over. Lines of one turn of the event loop share one write. */
  async add(row: T, json: unknown = row): Promise<boolean> {
    return this.out.isJson ? this.addJson(json) : this.#enqueue(await this.#render(row));
  }

  async addJson(value: unknown): Promise<boolean> {
    return this.#enqueue(await this.out.json(value, true));
  }

  #enqueue(line: string): Promise<boolean> {
    this.#pending.push(line);
    this.#flushed ??= new Promise(setImmediate).then(() => {
      const text = this.#pending.join("");
      this.#pending = [];
      this.#flushed = undefined;
      return this.out.write(text);
    });
    return this.#flushed;
  }

  async #render(row: T): Promise<string> {
    const { columns, out, chosen } = this;
    const isFirst = !this.#started;
    this.#started = true;
    if (isFirst && chosen) {
      chosen.see(row);
      // A later row may have the field, and no event must be lost over it.
      if (chosen.problem) out.options.say.warn(`in the first row: ${chosen.problem}`);
    }
    if (out.listFormat === "markdown") {
      return `${isFirst ? `${markdownHead(columns)}\n` : ""}${markdownRow(row, columns)}\n`;
    }
    const cells = columns.map(({ value }) => value(row));
    if (out.listFormat === "csv") {
      return delimited("csv", isFirst ? [columns.map(({ header }) => header), cells] : [cells]);
    }
    if (out.listFormat !== "table") return delimited("tsv", [cells]);

    const { paint } = out.options.screen();
    const painted = columns.map(({ kind, liveWidth: width = 0 }, index) => {
      const time = kind === "time" ? timeOf(cells[index]) : undefined;
      const text =
        time === undefined ? inertLine(textOf(cells[index])) : new Date(time).toTimeString().slice(0, 8);
      return paint(displayTone(text, kind), text) + " ".repeat(Math.max(0, width - text.length));
    });
    return `${painted.join("  ").trimEnd()}\n`;
  }
}
