import { existsSync } from "node:fs";
import * as v from "valibot";
import { isRecord } from "../input/json.ts";
import { StateFile } from "../storage/state-file.ts";
import { badSettings, type Entries, noEntries, readEntries, unreadable } from "./entries.ts";
import { type Key, PROJECT_ONLY, pathOf, type Values } from "./keys.ts";

const Stored = v.looseObject({ version: v.literal(1) });

/** The user's own settings. They stand apart from the sign-ins, which a run with a token must be able to do without. */
export class UserFile {
  readonly #file: StateFile<v.InferInput<typeof Stored>>;
  readonly path: string;

  constructor(configFolder: string) {
    this.#file = new StateFile(configFolder, {
      name: "settings",
      schema: Stored,
      empty: () => ({ version: 1 }),
    });
    this.path = this.#file.path;
  }

  read(): Entries {
    // A CI job may have a home folder that it cannot even enter.
    if (!existsSync(this.path)) return noEntries();
    try {
      const fix = "correct it with `pentestctl config set`, or in that file";
      const entries = readEntries(this.#file.read(), () => this.path, fix);
      for (const key of PROJECT_ONLY.filter((one) => one in entries.values)) {
        delete entries.values[key];
        entries.errors.push(
          badSettings(this.path, `${key} is only for a project`, "remove it from that file"),
        );
      }
      return entries;
    } catch (error) {
      return unreadable(error);
    }
  }

  /** `undefined` removes the key. Resolves with whether it was there. */
  write(key: Key, value: Values[Key] | undefined): Promise<boolean> {
    return this.#file.update((stored) => {
      const [name, profile] = pathOf(key, stored);
      if (profile !== undefined && !isRecord(stored[name])) stored[name] = {};
      const holder = profile !== undefined && isRecord(stored[name]) ? stored[name] : stored;
      const wasSet = Object.hasOwn(holder, profile ?? name);
      holder[profile ?? name] = value;
      return wasSet;
    });
  }
}
