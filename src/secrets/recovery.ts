import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { CliError, Exit, reasonOf, toCliError, usageError } from "../errors.ts";
import { looksLikeHtml } from "../http/response.ts";
import { secretLimit } from "../input/secret.ts";
import { decodeText, readBytes } from "../input/text.ts";
import { makeFolder, writeWholeFile } from "../storage/private-file.ts";
import { savedSecret } from "./prefix.ts";

const foldersFor = (configFolder: string): string[] => [...new Set([configFolder, tmpdir()])];

/** The recovery files that nobody has dealt with yet. The temporary folder may hold other users' too. */
export async function recoveryFiles(configFolder: string): Promise<string[]> {
  const files: string[] = [];
  for (const folder of foldersFor(configFolder)) {
    const names = await readdir(folder).catch(() => []);
    for (const name of names.filter((found) => /^recovered-.*-[\da-f]{8}\.secret$/.test(found))) {
      const owner = (await stat(join(folder, name)).catch(() => undefined))?.uid;
      if (owner === (process.getuid?.() ?? owner)) files.push(join(folder, name));
    }
  }
  return files;
}

/** Resolves with the path of a new private file in the config folder, or failing that the temporary one. */
async function saveCopy(
  content: string | Buffer,
  label: string,
  configFolder: string,
): Promise<string | undefined> {
  const name = `recovered-${label.replace(/[^\w-]+/g, "-").slice(0, 80)}-${crypto.randomUUID().slice(0, 8)}.secret`;
  for (const folder of foldersFor(configFolder)) {
    try {
      await makeFolder(folder);
      await writeWholeFile(join(folder, name), content);
      return join(folder, name);
    } catch {
      // The next place may still work.
    }
  }
  return undefined;
}

/** Why output that may hold a secret failed. An error from jq quotes the value that it failed on, whole or in part. */
export function reasonWithoutSecret(error: unknown): string {
  return toCliError(error).code === "jq_failed" ? "--jq failed" : reasonOf(error);
}

/** Saves a secret that could not be handed over, and returns the error that says where it is. */
export async function rescueSecret(
  secret: string,
  label: string,
  why: string,
  configFolder: string,
): Promise<CliError> {
  const path = await saveCopy(secret, label, configFolder);
  // As a last resort it is printed: a secret in a log can be rotated, but a lost one may leave a receiver cut off.
  const where = path ? `it is saved in ${path}` : `no file can be written either, so here it is: ${secret}`;
  const fix = path
    ? "put it where it belongs, then delete that file"
    : "store it, and replace it if this output is logged";
  const message = `the ${label} has a new secret, but it was not handed over (${why}); ${where}`;
  return new CliError(Exit.failure, "secret_not_delivered", message, { fix });
}

/** Saves an answer that may hold a secret and was not handed over, and adds to `error` where it is. */
export async function rescueAnswer(error: CliError, answer: Buffer, configFolder: string): Promise<CliError> {
  const text = answer.toString();
  const path = text.trim() && !looksLikeHtml(text) && (await saveCopy(answer, "answer", configFolder));
  if (!path) return error;
  return error.with({ message: `${error.message}; the answer may hold a secret, so it is saved in ${path}` });
}

/** Copies a file, unless it is empty or surely holds the secret that starts with `prefix`. Resolves with the copy's path. */
export async function backUpUnlessOwn(
  path: string,
  prefix: unknown,
  configFolder: string,
): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const content = await readBytes(path, secretLimit(`what ${path} holds`));
  const text = decodeText(content).trim();
  if (text === "" || (!/\s/.test(text) && savedSecret(path, prefix) === "current")) return undefined;
  const copy = await saveCopy(content, basename(path), configFolder);
  if (!copy) {
    throw usageError(`${path} may hold something other than the current secret, and no copy can be saved`);
  }
  return copy;
}
