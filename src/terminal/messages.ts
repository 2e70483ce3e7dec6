import type { CliError } from "../errors.ts";
import type { OutputStream } from "../system.ts";
import { inertJson, inertLine, inertText } from "./inert.ts";
import { Progress } from "./progress.ts";
import { type Paint, plain, type Tone } from "./style.ts";
import { Writer } from "./writer.ts";

/** Everything that goes to stderr: notes, warnings and errors. */
export class Messages {
  readonly #writer: Writer;
  #last: Promise<unknown> = Promise.resolve();

  /** At a terminal, messages are painted, and broken between words. */
  static async open(stderr: OutputStream, paint = plain, progress = new Progress()): Promise<Messages> {
    if (!stderr.isTTY) return new Messages(stderr, plain, progress, (line) => line);
    const { fill } = await import("./width.ts");
    return new Messages(stderr, paint, progress, (line, indent) => fill(line, stderr.columns || 80, indent));
  }

  private constructor(
    stderr: OutputStream,
    private readonly paint: Paint,
    private readonly progress: Progress,
    private readonly fill: (line: string, indent: number) => string,
  ) {
    this.#writer = new Writer(stderr);
  }

  note(text: string, tone?: Tone): void {
    const lines = inertText(text).split("\n");
    this.rendered(`${this.paint(tone, lines.map((line) => this.fill(line, 0)).join("\n"))}\n`);
  }

  /** A note that quotes remote text, which must not start a line of its own. */
  line(text: string, tone?: Tone): void {
    this.note(inertLine(text), tone);
  }

  done(text: string): void {
    this.rendered(this.#labelled("good", "✓", text));
  }

  warn(text: string, fix?: string): void {
    this.rendered(this.#labelled("warn", "warning:", text) + this.#advice("fix", fix, "strong"));
  }

  error(error: CliError, asJson: boolean): void {
    const { fix, instead, hint, docs } = error.details;
    const advice =
      this.#advice("fix", fix, "strong") +
      this.#advice("or", instead) +
      this.#advice("hint", hint) +
      this.#advice("docs", docs);
    this.rendered(
      asJson
        ? `${inertJson(JSON.stringify({ error }))}\n`
        : this.#labelled("severe", "error:", error.message) + advice,
    );
  }

  /** For text that a renderer has made inert already. */
  rendered(text: string): void {
    // A broken stderr must not stop the work, and there is nowhere left to report it.
    this.#last = this.progress.aside(() => this.#writer.write(text)).catch(() => {});
  }

  async flush(): Promise<void> {
    await this.#last;
  }

  #advice(label: string, text: string | undefined, tone?: Tone): string {
    return text ? this.#labelled("muted", `  ${label}:`.padEnd(7), text, tone) : "";
  }

  #labelled(labelTone: Tone, label: string, text: string, tone?: Tone): string {
    return `${this.paint(labelTone, label)} ${this.paint(tone, this.fill(inertLine(text), label.length + 1))}\n`;
  }
}
