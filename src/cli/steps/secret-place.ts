import { usageError } from "../../errors.ts";
import { type Destination, fileDestination, folderDestination } from "../../secrets/destination.ts";
import { backUpUnlessOwn } from "../../secrets/recovery.ts";
import type { Unlock } from "../../storage/locks.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { flagName } from "../input.ts";

// Where a new secret will go. All that can be checked is checked here, before the request.

export const KEEP_HEADING = "Where the secret goes";

export const KEEP_FLAGS = flag.section(KEEP_HEADING, {
  secretFile: flag.file("Write the secret to this file (mode 0600), and nowhere else; - is stdout"),
  secretCmd: flag.text(
    "command",
    "Give the secret to this shell command on stdin, and keep it nowhere else",
    { conflicts: ["secretFile"] },
  ),
});

const KEEP_KEYS = ["secretFile", "secretDir", "secretCmd"] as const;

export type KeepInput = Partial<Record<(typeof KEEP_KEYS)[number], string>>;

/** The same flags again, for a command that we print. */
export function keepWords(input: KeepInput): string[] {
  return KEEP_KEYS.flatMap((key) => (input[key] ? [flagName(key), input[key]] : []));
}

export interface Handover {
  /** A file or command, or else stdout: the secret alone, or as a field of its record. */
  to: Destination | "alone" | "in-record";
  /** The user named the place, so no copy is kept. */
  exclusive: boolean;
}

/** Settles where the secret goes, and fails now for all that can be checked before the request. */
export async function planHandover(
  context: Context,
  input: KeepInput,
  { replace }: { replace: boolean },
): Promise<Handover> {
  return { to: await choosePlace(context, input, replace), exclusive: keepWords(input).length > 0 };
}

async function choosePlace(context: Context, input: KeepInput, replace: boolean): Promise<Handover["to"]> {
  const { out, say, settings, system, signal } = context;
  const { secretFile, secretDir, secretCmd } = input;
  if (secretDir === "-") throw usageError("--secret-dir takes a folder, and cannot be stdout");
  if (secretDir) return folderDestination(secretDir, (path) => backUpFile(context, path));
  if (secretCmd) {
    const { commandDestination } = await import("../../secrets/command.ts");
    return commandDestination(secretCmd, { env: system.env, signal, onOutput: (text) => say.note(text) });
  }
  if (settings.columns && (secretFile ?? "-") === "-") {
    throw usageError(
      "--columns could leave out the new secret",
      "add --secret-file FILE or --secret-cmd COMMAND",
    );
  }
  if (secretFile === "-" && settings.format) {
    throw usageError(`--secret-file - and ${settings.format} output cannot share stdout`);
  }
  if (secretFile) return secretFile === "-" ? "alone" : fileDestination(secretFile, replace);
  if (settings.isCi && !out.isJson) {
    const fix = "add --secret-file FILE or --secret-cmd COMMAND, or --secret-file - to print it all the same";
    throw usageError("under CI the new secret would be printed into the log", fix);
  }
  return settings.format || system.stdout.isTTY ? "in-record" : "alone";
}

/** Locks the secret's file, at most until this run ends. It is checked again, since another run may have written it. */
export async function reserveFile(context: Context, { to }: Handover): Promise<Unlock | undefined> {
  if (typeof to !== "object" || !to.file) return undefined;
  const unlock = await context.lock(to.file.path, `writing ${to.file.path}`);
  await to.file.check();
  return unlock;
}

/** A rotation replaces its file, which by mistake may hold something other than the secret that starts with `prefix`. */
export async function backUpOtherSecret(context: Context, { to }: Handover, prefix: unknown): Promise<void> {
  if (typeof to === "object" && to.file) await backUpFile(context, to.file.name, prefix);
}

async function backUpFile({ say, settings }: Context, path: string, prefix?: unknown): Promise<void> {
  const copy = await backUpUnlessOwn(path, prefix, settings.configFolder);
  if (copy)
    say.warn(`${path} may hold something other than the current secret, so its content is kept in ${copy}`);
}
