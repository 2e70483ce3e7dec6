import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type * as v from "valibot";
import { isRecord, mismatch, parseJson } from "../api/response.ts";
import { CliError, Exit, reasonOf, systemCode } from "../errors.ts";
import { decodeText, jsonProblem } from "../input/text.ts";

/** A lock this old belongs to a process that was killed. */
const STALE_LOCK_MS = 5000;
const LOCK_WAIT_MS = 20_000;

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
    let text: string;
    try {
      text = decodeText(readFileSync(this.path));
    } catch (error) {
      if (systemCode(error) === "ENOENT") return empty;
      throw new CliError(Exit.failure, "state_unreadable", `cannot read ${this.path}: ${reasonOf(error)}`);
    }
    const value = parseJson(text);
    if (isRecord(value) && typeof value.version === "number" && value.version > empty.version) {
      const message = `${this.path} is from a newer pentestctl (format ${value.version}), and was left as it is`;
      throw new CliError(Exit.failure, "state_too_new", message, { fix: "upgrade pentestctl" });
    }
    const problem = value === undefined ? `it is ${jsonProblem(text)}` : mismatch(this.format.schema, value);
    if (!problem) return value as T;
    const message = `${this.path} is damaged (${problem}), and was left as it is`;
    throw new CliError(Exit.failure, "state_corrupt", message, { fix: "repair the file, or move it away" });
  }

  /** Reads, changes and atomically replaces the file, all under a lock. */
  async update<R>(change: (state: T) => R): Promise<R> {
    try {
      const { default: Conf } = await import("conf");
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const unlock = await lock(this.path);
      try {
        const state = this.read();
        const result = change(state);
        const { folder: cwd, format } = this;
        // conf only writes here, so it must not trip over an encoding that `read` accepts.
        new Conf({ cwd, configName: format.name, configFileMode: 0o600, deserialize: () => ({}) }).store =
          state;
        return result;
      } finally {
        await unlock();
      }
    } catch (error) {
      if (error instanceof CliError) throw error;
      throw new CliError(Exit.failure, "state_unwritable", `cannot write ${this.path}: ${reasonOf(error)}`);
    }
  }
}

async function lock(path: string): Promise<() => Promise<void>> {
  const { default: lockfile } = await import("proper-lockfile");
  const options = { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => {} };
  const retries = { retries: LOCK_WAIT_MS / 20, factor: 1, minTimeout: 15, maxTimeout: 30, randomize: true };
  // Waiters queue at a second lock. Otherwise two of them could both take over the same stale one.
  const leaveQueue = await lockfile.lock(`${path}.queue`, { ...options, retries });
  try {
    return await lockfile.lock(path, { ...options, retries });
  } finally {
    await leaveQueue();
  }
}
