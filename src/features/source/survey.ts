import { realpath, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { type CliError, usageError } from "../../errors.ts";
import { groupBy } from "../../input/grouping.ts";
import { expandHome } from "../../input/path.ts";
import type { Env } from "../../system.ts";
import { firstOf } from "../../terminal/words.ts";
import { checkLimits } from "./limits.ts";
import { cannotRead } from "./reading.ts";
import type { Source } from "./source.ts";
import { walkFolder } from "./walk.ts";
import { listZip } from "./zip-listing.ts";

/** Decides exactly what an upload of a folder or a ZIP file holds, and refuses one that is over a limit. */
export async function surveySource(path: string, env: Env): Promise<Source> {
  const meant = expandHome(path, env);
  const unreadable = (error: unknown): never => {
    throw cannotRead(path, error);
  };
  const root = await realpath(meant).catch(unreadable);
  const found = await stat(root, { bigint: true }).catch(unreadable);
  const name = uploadName(basename(resolve(meant)));
  if (!found.isDirectory()) return { kind: "zip", root, name, leftOut: [], ...(await listZip(root, found)) };
  const { files, leftOut } = await walkFolder(root, env);
  if (files.length === 0) throw nothingLeft(root, leftOut);
  checkLimits(root, files);
  return { kind: "folder", root, name, files, leftOut, keyLike: [] };
}

function uploadName(name: string): string {
  const plain = name
    .replace(/\.zip$/i, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 100)
    .replace(/^[.-]+|[.-]+$/g, "");
  return `${plain || "source"}.zip`;
}

function nothingLeft(root: string, leftOut: Source["leftOut"]): CliError {
  if (leftOut.length === 0) return usageError(`there is nothing to upload: ${root} holds no files`);
  const reasons = [...groupBy(leftOut, ({ why }) => why)].map(([why, some]) => {
    const paths = some.map(({ path }) => path);
    return `${why}: ${firstOf(paths, 3)}`;
  });
  return usageError(`there is nothing to upload: all of ${root} is left out (${reasons.join("; ")})`);
}
