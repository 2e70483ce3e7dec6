import { lstatSync, readFileSync, statSync } from "node:fs";
import { reasonOf } from "../errors.ts";
import { withoutKey, withValue } from "../input/json-edit.ts";
import { decodeInput } from "../input/text.ts";
import { TypedJson } from "../input/typed-json.ts";
import { badSettings, type Entries, readEntries, unreadable } from "./entries.ts";
import { type Key, pathOf, type Values } from "./keys.ts";

const VERSION = 1;
const MAX_KIB = 64;

export function readProjectFile(path: string): Entries {
  try {
    const json = open(path);
    const entries = readEntries(json.fields, (at) => `${path}, line ${json.lineOf(at)}`);
    if (entries.values["read-only"] === false) {
      delete entries.values["read-only"];
      entries.warnings.push(`${path}: a project cannot turn read-only off, so that is ignored`);
    }
    return entries;
  } catch (error) {
    return unreadable(error);
  }
}

/**
 * The file with one key set, or for `undefined` removed, and the rest as it was typed. There is no `text` if nothing
 * changes, and no `mode` if the file is new.
 */
export function editedProjectFile(
  path: string,
  key: Key,
  value: Values[Key] | undefined,
): { wasSet: boolean; text?: string; mode?: number } {
  const found = lstatSync(path, { throwIfNoEntry: false });
  // A link that came with a clone could lead to any file of the user's.
  if (found?.isSymbolicLink())
    throw badSettings(path, "it is a link, so it is not written", "edit the file itself");
  const json = found ? open(path) : new TypedJson("");
  const at = pathOf(key, json.fields);
  const wasSet = !!json.nodeAt(at);
  if (value === undefined && !wasSet) return { wasSet };

  const text = value === undefined ? withoutKey(json, at) : withValue(json, at, value);
  if (text.includes("\uFFFD")) throw badSettings(path, "it is not UTF-8", "save it as UTF-8");
  return { wasSet, text, mode: found?.mode };
}

function open(path: string): TypedJson {
  let json: TypedJson;
  try {
    // A link to a pipe, to stdin or into /proc would hang the run, or use up its input.
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found?.isFile()) throw new Error("it is not a regular file");
    if (found.size > MAX_KIB * 1024) throw new Error(`it is over the limit of ${MAX_KIB} KiB`);
    json = new TypedJson(found.size === 0 ? "" : decodeInput(readFileSync(path), "it"));
  } catch (error) {
    const problem = error instanceof RangeError ? "it is nested too deeply" : reasonOf(error);
    throw badSettings(path, problem, "repair the file, or move it away");
  }
  if (json.problem) throw badSettings(`${path}, line ${json.problem.line}`, json.problem.text);
  if ((json.fields.version ?? `${VERSION}`) === `${VERSION}`) return json;
  const place = `${path}, line ${json.lineOf(["version"])}`;
  throw badSettings(
    place,
    `this release reads only version ${VERSION}`,
    "upgrade pentestctl, or correct that line",
  );
}
