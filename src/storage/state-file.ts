import { existsSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type * as v from "valibot";
import { CliError, Exit } from "../errors.ts";
import { parseJson, toJsonText } from "../input/json.ts";
import { damageIn } from "../input/mismatch.ts";
import { decodeText } from "../input/text.ts";
import { readIfThere, requireKnownVersion, unwritable } from "./state-access.ts";

/** A change takes milliseconds, so a run that holds the lock this long has been suspended. */
const LOCK_WAIT_MS = 20_000;
const ROOM_TO_GROW_BYTES = 512;

export interface StateFormat<T> {
  /** The file's name without `.json`. */
  name: string;
  schema: v.GenericSchema<T>;
  /** What a missing file stands for. Its `version` is the one that this release reads and writes. */
  empty(): T;
}

/** A versioned JSON file in the config folder, private to its owner. One that cannot be read is never replaced. */
export class StateFile<T extends { version: number }> {
  readonly path: string;

  constructor(
    private readonly folder: string,
    private readonly format: StateFormat<T>,
  ) {
    this.path = join(folder, `${format.name}.json`);
  }

  /** Uses plain `fs`, because loading conf would take longer than most commands do. */
  read(): T {
    const empty = this.format.empty();
    const bytes = readIfThere(this.path);
    if (!bytes) return empty;
    const text = decodeText(bytes);
    const value = parseJson(text);
    requireKnownVersion(this.path, value, empty.version);
    const problem = damageIn(text, value, this.format.schema);
    if (!problem) return value as T;
    const message = `${this.path} is damaged (${problem}), and was left as it is`;
    throw new CliError(Exit.failure, "state_corrupt", message, { fix: "repair the file, or move it away" });
  }

  /** Reads, changes and atomically replaces the file, under its lock. */
  update<R>(change: (state: T) => R): Promise<R> {
    return this.#writing(async (files) => {
      const { lock } = await import("./locks.ts");
      await files.makeFolder(this.folder);
      const unlock = await lock(resolve(this.folder, this.format.name), { onWait: limitWait });
      try {
        const state = this.read();
        const result = change(state);
        await this.#replace(state, files);
        return result;
      } finally {
        unlock();
      }
    });
  }

  /** For a command that will change the platform first, and must then be able to note that here. */
  proveWritable(): Promise<void> {
    const bytes = toJsonText(this.read(), 2).length + ROOM_TO_GROW_BYTES;
    // The first part of the path that is missing will have to be made. Nothing is left behind.
    let path = this.path;
    while (!existsSync(dirname(path)) && dirname(path) !== path) path = dirname(path);
    return this.#writing((files) => files.proveWritable(path, bytes));
  }

  /** conf takes a short write for a whole one. So it writes a draft, which must read back before it counts. */
  async #replace(state: T, { draftBeside, replaceFile }: Files): Promise<void> {
    const { default: Conf } = await import("conf");
    const target = existsSync(this.path) ? realpathSync(this.path) : this.path;
    const draft = draftBeside(target);
    const text = toJsonText(state, 2);
    try {
      const place = { cwd: dirname(draft), configName: basename(draft), fileExtension: "" };
      new Conf({ ...place, configFileMode: 0o600, serialize: () => text }).store = state;
      if (readFileSync(draft, "utf8") !== text)
        throw new Error("only a part of it was written; is the disk full?");
      await replaceFile(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  async #writing<R>(work: (files: Files) => Promise<R>): Promise<R> {
    try {
      return await work(await import("./private-file.ts"));
    } catch (error) {
      throw error instanceof CliError ? error : unwritable(this.path, error);
    }
  }
}

/** Loaded only for writing, which most runs never do. */
type Files = typeof import("./private-file.ts");

function limitWait(waitedMs: number): void {
  if (waitedMs > LOCK_WAIT_MS) throw new Error("another run keeps it locked, and may be suspended");
}
