import { closeSync, existsSync, fdatasyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { parseJson, toJsonText } from "../input/json.ts";
import { makeFolder } from "./private-file.ts";
import { readIfThere, requireKnownVersion, unwritable } from "./state-access.ts";

const VERSION = 1;

/** A private file of JSON lines, for changes that come too fast to rewrite a state file for each. One run writes it at a time. */
export class Journal<T extends object> {
  #descriptor: number | undefined;

  constructor(
    private readonly path: string,
    private readonly schema: v.GenericSchema<T>,
  ) {}

  /** False too if its folder cannot even be entered. */
  get exists(): boolean {
    return existsSync(this.path);
  }

  /** A line that was cut short is left out: its `append` never returned. */
  read(): T[] {
    const text = readIfThere(this.path)?.toString() ?? "";
    const entries = text.split("\n").map(parseJson);
    for (const entry of entries) requireKnownVersion(this.path, entry, VERSION);
    return entries.filter((entry) => v.is(this.schema, entry));
  }

  /** A `durable` entry outlasts a power cut, and any other a kill. */
  async append(entry: T, { durable }: { durable: boolean }): Promise<void> {
    try {
      if (this.#descriptor === undefined) {
        await makeFolder(dirname(this.path));
        this.#descriptor ??= openSync(this.path, "a", 0o600);
      }
      // The line break comes first, so that a torn line cannot spoil the next.
      writeFileSync(this.#descriptor, `\n${toJsonText({ version: VERSION, ...entry })}`);
      if (durable) fdatasyncSync(this.#descriptor);
    } catch (error) {
      throw unwritable(this.path, error);
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  remove(): void {
    this.close();
    rmSync(this.path, { force: true });
  }
}
