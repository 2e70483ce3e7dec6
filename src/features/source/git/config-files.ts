import { dirname, join, resolve } from "node:path";
import { decodeText, splitLines } from "../../../input/text.ts";
import { readGitFile } from "./files.ts";

export interface CoreSettings {
  excludesFile?: string;
  ignoreCase?: boolean;
}

/** As in git, which is what ends a circle of includes. */
const MAX_INCLUDES = 10;

/** Stands in for `git config` where git is missing or fails. It follows `include`, but not `includeIf`. */
export function readConfigFiles(paths: readonly string[], home: string): CoreSettings {
  const settings: CoreSettings = {};
  const expand = (path: string): string => (path.startsWith("~/") ? join(home, path.slice(2)) : path);
  const read = (path: string, includers: readonly string[]): void => {
    if (includers.includes(path) || includers.length > MAX_INCLUDES) return;
    const file = readGitFile(path);
    for (const [key, value] of file ? entriesOf(decodeText(file.bytes)) : []) {
      if (key === "include.path" && value) read(resolve(dirname(path), expand(value)), [...includers, path]);
      if (key === "core.excludesfile") settings.excludesFile = expand(value ?? "");
      if (key === "core.ignorecase") settings.ignoreCase = !/^(false|no|off|0|)$/i.test(value ?? "true");
    }
  };
  for (const path of paths) read(path, []);
  return settings;
}

function* entriesOf(text: string): Generator<[key: string, value: string | undefined]> {
  let section = "";
  for (const line of splitLines(text.replace(/(?<!\\)\\\r?\n/g, ""))) {
    const [, heading, name, value] = /^\s*(?:\[([^\]]*)\])?\s*(?:([\w-]+)\s*(?:=(.*))?)?/.exec(line) ?? [];
    section = heading ?? section;
    if (name) yield [`${section}.${name}`.toLowerCase(), value && unquoted(value)];
  }
}

function unquoted(value: string): string {
  const beforeComment = /^(?:\\.|"(?:\\.|[^"\\])*"|[^"\\#;])*/.exec(value)?.[0] ?? "";
  return beforeComment.trim().replace(/\\(.)|"/g, "$1");
}
