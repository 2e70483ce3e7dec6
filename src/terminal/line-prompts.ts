import { interruption } from "../errors.ts";
import type { InputStream, OutputStream } from "../system.ts";
import type { Choice, PromptIo, Prompts } from "./prompts.ts";

/** Questions that are asked and answered a line at a time, for a terminal that cannot move its cursor. */
export const LINE_PROMPTS: Prompts = {
  confirm: ({ message }, io) =>
    askUntil(io, `${message} [y/N]`, (typed) =>
      /^(y|yes|n|no|)$/i.test(typed) ? { value: /^y/i.test(typed) } : "Type y or n",
    ),

  select({ message, choices, default: initial }, io) {
    const usual =
      Math.max(
        0,
        choices.findIndex(({ value }) => value === initial),
      ) + 1;
    list(io.output, message, choices);
    return askUntil(io, `Type a number [${usual}]:`, (typed) => {
      return choices[Number(typed || usual) - 1] ?? `Type a number from 1 to ${choices.length}`;
    });
  },

  async search({ message, source }, io) {
    const choices = await askUntil(io, message, (term) => {
      const value = source(term);
      return value.length > 0 ? { value } : "Nothing matches that";
    });
    return LINE_PROMPTS.select({ message: "These match:", choices }, io);
  },

  checkbox({ message, choices }, io) {
    list(io.output, message, choices);
    return askUntil(io, "Type one or more numbers:", (typed) => {
      const picked = [...new Set(typed.split(/[\s,]+/).map((number) => choices[Number(number) - 1]))];
      const value = picked.flatMap((choice) => (choice ? [choice.value] : []));
      return value.length === picked.length ? { value } : `Type numbers from 1 to ${choices.length}`;
    });
  },

  input: ({ message, validate }, io) =>
    askUntil(io, message, (value) => {
      const verdict = validate(value);
      return verdict === true ? { value } : verdict;
    }),

  async password({ message }, io) {
    // Raw mode turns the echo off, and with it the terminal's own line editing.
    io.input.setRawMode?.(true);
    try {
      return await askUntil(io, message, (typed) => ({ value: applyErasing(typed) }));
    } finally {
      io.input.setRawMode?.(false);
      io.output.write("\n");
    }
  },
};

function list(output: OutputStream, message: string, choices: Choice<unknown>[]): void {
  output.write(`${message}\n${choices.map(({ name }, index) => `  ${index + 1}) ${name}\n`).join("")}`);
}

/** `read` gives the answer's value, or what to say before asking again. */
async function askUntil<T>(
  { input, output, signal }: PromptIo,
  question: string,
  read: (typed: string) => { value: T } | string,
): Promise<T> {
  for (;;) {
    output.write(`${question} `);
    const typed = await readLine(input, signal).catch((error: unknown) => {
      output.write("\n");
      throw error;
    });
    const answer = read(typed.trim());
    if (typeof answer !== "string") return answer.value;
    output.write(`${answer}\n`);
  }
}

/** Ctrl-C and Ctrl-D, as they arrive in raw mode. */
const STOP_KEYS = ["\x03", "\x04"];

/** Leaves what was typed ahead for the next question. */
function readLine(input: InputStream, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = "";
    const stopReading = (): void => {
      input.pause().off("data", take).off("end", stop);
      signal.removeEventListener("abort", stop);
    };
    const stop = (): void => {
      stopReading();
      reject(interruption());
    };
    const take = (chunk: Buffer): void => {
      text += chunk;
      const [, line, rest] = /^(.*?)(?:\r\n?|\n)(.*)$/s.exec(text) ?? [];
      if (STOP_KEYS.some((key) => (line ?? text).includes(key))) stop();
      else if (line !== undefined) {
        stopReading();
        if (rest) input.unshift(rest);
        resolve(line);
      }
    };
    signal.addEventListener("abort", stop);
    input.on("data", take).on("end", stop).resume();
  });
}

const applyErasing = (typed: string): string =>
  [...typed].reduce((text, key) => (key === "\b" || key === "\x7f" ? text.slice(0, -1) : text + key), "");
