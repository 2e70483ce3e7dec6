import { createInterface, emitKeypressEvents, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import type { System } from "../system.ts";

/** A `key` is one character, or a name such as `up`, `enter` or `ctrl-c`. */
export type Input =
  | { type: "key"; key: string }
  | { type: "paste"; text: string }
  | { type: "resize"; width: number; height: number };

// The alternate screen, no cursor, no wrapping at the right edge, and pastes marked as such.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };

/** How long Esc waits to become part of another key. Node's default is half a second. */
const ESCAPE_MS = 15;

/** Takes over the terminal, and gives it back as it was. What is written to stderr meanwhile appears afterwards. */
export class FullScreen {
  readonly #keys = new PassThrough();
  #drawn: string[] | undefined;
  #pasted: string | undefined;
  /** The last characters that came. */
  #tail = "";

  constructor(
    private readonly system: Pick<System, "stdin" | "stdout" | "stderr">,
    private readonly onInput: (input: Input) => void,
  ) {
    emitKeypressEvents(
      this.#keys,
      createInterface({ input: new PassThrough(), escapeCodeTimeout: ESCAPE_MS }),
    );
    this.#keys.on("keypress", (_, key: Key) => this.#press(key));
    // A terminal that has gone sends no more keys, so that counts as a last Ctrl-C.
    const hangUp = (): void => this.#press({ name: "c", ctrl: true });
    system.stdin.on("error", hangUp).on("end", hangUp);
  }

  open(): void {
    const { stdin, stdout, stderr } = this.system;
    this.#drawn = [];
    process.once("exit", this.close).once("SIGQUIT", this.#quit);
    stderr.cork();
    stdin.setRawMode?.(true);
    stdin.pipe(this.#keys, { end: false });
    stdout.on("resize", this.#measure).write(ENTER);
    this.#measure();
  }

  close = (): void => {
    if (!this.#drawn) return;
    const { stdin, stdout, stderr } = this.system;
    this.#drawn = undefined;
    process.off("exit", this.close).off("SIGQUIT", this.#quit);
    stdout.off("resize", this.#measure).write(LEAVE);
    stdin.unpipe(this.#keys);
    stdin.setRawMode?.(false);
    stderr.uncork();
  };

  get isOpen(): boolean {
    return !!this.#drawn;
  }

  /** Writes only the lines that have changed. They must be inert, and fit. */
  draw(lines: string[]): void {
    const drawn = this.#drawn;
    if (!drawn) return;
    const changed = lines.flatMap((line, row) =>
      line === drawn[row] ? [] : `\x1b[${row + 1};1H\x1b[2K${line}`,
    );
    this.#drawn = lines;
    if (changed.length > 0) this.system.stdout.write(changed.join(""));
  }

  readonly #measure = (): void => {
    const { columns: width = 80, rows: height = 24 } = this.system.stdout;
    this.#drawn &&= [];
    this.onInput({ type: "resize", width, height });
  };

  /** This signal would end the process without its `exit` event. */
  readonly #quit = (): void => {
    this.close();
    process.kill(process.pid, "SIGQUIT");
  };

  #press({ name, ctrl, meta, sequence = "" }: Key): void {
    if (!this.isOpen) return;
    const key = /^\P{Cc}$/u.test(sequence)
      ? sequence
      : ctrl
        ? `ctrl-${name}`
        : name?.replace("return", "enter");
    // Pasted text is never taken for keys, each of which could be a decision. A slow line may split its marks.
    this.#tail = (this.#tail + sequence).slice(-PASTE.start.length);
    if (key === "ctrl-c" || this.#tail === PASTE.start) this.#pasted = key === "ctrl-c" ? undefined : "";
    else if (this.#pasted !== undefined) this.#pasted += sequence;

    if (this.#pasted === undefined) {
      // Alt-F moves by a word in a shell, and must not become `f`.
      if (key && (!meta || name === "escape")) this.onInput({ type: "key", key });
    } else if (this.#tail === PASTE.end) {
      this.onInput({ type: "paste", text: this.#pasted.slice(0, -PASTE.end.length) });
      this.#pasted = undefined;
    }
  }
}
