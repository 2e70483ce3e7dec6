import { CliError, Exit, interruption, toCliError, usageError } from "../errors.ts";
import type { InputStream, OutputStream, System } from "../system.ts";
import { inertLine } from "./inert.ts";
import type { Progress } from "./progress.ts";

export interface Choice<T> {
  name: string;
  value: T;
  /** Stands for the choice once it is made. */
  short?: string;
  description?: string;
}

export interface PromptIo {
  input: InputStream;
  output: OutputStream;
  signal: AbortSignal;
}

type Prompt<Config, T> = (config: Config & { message: string }, io: PromptIo) => Promise<T>;

/** What we use of @inquirer/prompts. */
export interface Prompts {
  confirm: Prompt<{ default: false }, boolean>;
  select<T>(config: { message: string; choices: Choice<T>[]; default?: T }, io: PromptIo): Promise<T>;
  search<T>(config: { message: string; source(term?: string): Choice<T>[] }, io: PromptIo): Promise<T>;
  checkbox<T>(config: { message: string; choices: Choice<T>[] }, io: PromptIo): Promise<T[]>;
  input: Prompt<{ validate(answer: string): true | string }, string>;
  password: Prompt<{ mask: true }, string>;
}

export interface Question {
  message: string;
  /** What to give instead, where nobody can be asked: "--provider". */
  flag: string;
}

/** A longer list is searched, and not only scrolled. */
const PAGE_SIZE = 14;

/** Asks a person for what was left out. Without one, a question is exit 2 and names its flag. */
export class Prompter {
  /** Runs before the first question, so that nobody answers one for a command that is bound to fail. */
  beforeFirst: (() => Promise<void>) | undefined;
  #isAside = false;

  constructor(
    private readonly system: System,
    private readonly progress: Progress,
    private readonly allowed: boolean,
    private readonly signal: AbortSignal,
    /** The command that shows what is required. */
    private readonly help: string,
  ) {}

  get available(): boolean {
    return this.allowed && !this.#isAside && !!this.system.stderr.isTTY && !!this.system.stdin.isTTY;
  }

  /** Asks nothing while something else has the terminal. */
  async aside<T>(work: () => Promise<T>): Promise<T> {
    this.#isAside = true;
    return this.progress.aside(work).finally(() => {
      this.#isAside = false;
    });
  }

  /** Fails before the work of preparing a question that cannot be asked. */
  requirePerson(flag: string): void {
    if (!this.available) throw usageError(`missing ${flag}`, this.help);
  }

  /** Fails early for a command that will have to confirm and cannot. */
  requireConsent(yes: boolean, action: string): void {
    if (!yes && !this.available)
      throw usageError(`${action} needs confirmation, and nobody can be asked here; add --yes`);
  }

  async confirm(question: string): Promise<boolean> {
    const { fill } = await import("./width.ts");
    const message = fill(inertLine(question), this.#columns - " (y/N) yes".length, 2);
    return this.#ask("--yes", ({ confirm }, io) => confirm({ message, default: false }, io));
  }

  /** Goes on only with `--yes` or a yes. */
  async consent(yes: boolean, message: string): Promise<void> {
    if (!yes && !(await this.confirm(message))) {
      throw new CliError(Exit.failure, "declined", "nothing was changed");
    }
  }

  async pickOne<T>({ message, flag }: Question, choices: Choice<T>[], initial?: T): Promise<T> {
    const fitted = await this.#fitted(choices);
    if (choices.length <= PAGE_SIZE) {
      const config = { message, choices: fitted, default: initial, pageSize: PAGE_SIZE, loop: false };
      return this.#ask(flag, ({ select }, io) => select(config, io));
    }
    // The search sees the whole of a name that was shortened to fit.
    const source = (term = ""): Choice<T>[] =>
      fitted
        .map((choice, at) => ({
          choice,
          rank: rankOf(choices[at]?.name ?? "", term) + Number(!term && choice.value === initial),
        }))
        .filter(({ rank }) => rank > 0)
        .sort((a, b) => b.rank - a.rank)
        .map(({ choice }) => choice);
    const config = { message: `${message} Type to search:`, source, pageSize: PAGE_SIZE };
    return this.#ask(flag, ({ search }, io) => search(config, io));
  }

  /** From a long list, the choices are searched for one at a time. */
  async pickMany<T>(question: Question, choices: Choice<T>[]): Promise<T[]> {
    const { message, flag } = question;
    if (choices.length <= PAGE_SIZE) {
      const config = {
        message,
        choices: await this.#fitted(choices),
        required: true,
        pageSize: PAGE_SIZE,
        loop: false,
      };
      return this.#ask(flag, ({ checkbox }, io) => checkbox(config, io));
    }
    const picked: T[] = [];
    do {
      picked.push(
        await this.pickOne(
          question,
          choices.filter(({ value }) => !picked.includes(value)),
        ),
      );
    } while (picked.length < choices.length && (await this.confirm("Add another?")));
    return picked;
  }

  /** Asks again until `parse` accepts the answer. */
  async text<T>({ message, flag }: Question, parse: (answer: string) => T): Promise<T> {
    const validate = (answer: string): true | string => {
      try {
        if (answer.trim() === "") return "Type a value, or Ctrl-C to stop";
        parse(answer);
        return true;
      } catch (error) {
        return inertLine(toCliError(error).message);
      }
    };
    return parse(await this.#ask(flag, ({ input }, io) => input({ message, validate }, io)));
  }

  secret({ message, flag }: Question): Promise<string> {
    return this.#ask(flag, ({ password }, io) => password({ message, mask: true }, io));
  }

  get #columns(): number {
    return this.system.stderr.columns || 80;
  }

  /** Inert, and a line each. */
  async #fitted<T>(choices: Choice<T>[]): Promise<Choice<T>[]> {
    const { truncate, wrap } = await import("./width.ts");
    const width = this.#columns - 4;
    return choices.map(({ name, description, ...rest }) => ({
      ...rest,
      name: truncate(inertLine(name), width),
      description: description && wrap(inertLine(description), width).join("\n"),
    }));
  }

  async #ask<T>(flag: string, prompt: (prompts: Prompts, io: PromptIo) => Promise<T>): Promise<T> {
    this.requirePerson(flag);
    const { system, signal, beforeFirst } = this;
    this.beforeFirst = undefined;
    await beforeFirst?.();
    const prompts: Prompts =
      system.env.TERM === "dumb"
        ? (await import("./line-prompts.ts")).LINE_PROMPTS
        : await import("@inquirer/prompts");
    if (signal.aborted) throw interruption();
    try {
      return await this.progress.aside(() =>
        prompt(prompts, { input: system.stdin, output: system.stderr, signal }),
      );
    } catch (error) {
      throw error instanceof Error && /^(Exit|Abort)PromptError$/.test(error.name) ? interruption() : error;
    }
  }
}

/** 0 unless a name has every word of the search. Whole words count more, so that 7 finds #7 before #79 or an id. */
function rankOf(name: string, search: string): number {
  const text = name.toLowerCase();
  const words = search.toLowerCase().split(" ").filter(Boolean);
  if (!words.every((word) => text.includes(word))) return 0;
  const whole = text.split(" ");
  return 1 + words.filter((word) => whole.includes(word) || whole.includes(`#${word}`)).length;
}
