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

  constructor(
    stderr: OutputStream,
    private readonly paint: Paint = plain,
    private readonly progress = new Progress(),
  ) {
    this.#writer = new Writer(stderr);
  }

  note(text: string, tone?: Tone): void {
    this.rendered(`${this.paint(tone, inertText(text))}\n`);
  }

  /** A note that quotes remote text, which must not start a line of its own. */
  line(text: string, tone?: Tone): void {
    this.note(inertLine(text), tone);
  }

  done(text: string): void {
    this.rendered(`${this.paint("good", "✓")} ${inertLine(text)}\n`);
  }

  warn(text: string, fix?: string): void {
    this.rendered(
      `${this.paint("warn", "warning:")} ${inertLine(text)}\n${this.#advice("fix", fix, "strong")}`,
    );
  }

  error(error: CliError, asJson: boolean): void {
    const { fix, hint, docs } = error.details;
    const advice =
      this.#advice("fix", fix, "strong") + this.#advice("hint", hint) + this.#advice("docs", docs);
    this.rendered(
      asJson
        ? `${inertJson(JSON.stringify({ error }))}\n`
        : `${this.paint("severe", "error:")} ${inertLine(error.message)}\n${advice}`,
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
    return text
      ? `  ${this.paint("muted", `${label}:`.padEnd(5))} ${this.paint(tone, inertLine(text))}\n`
      : "";
  }
}
