import { mkdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CliError, Exit } from "../errors.ts";
import { writePrivateFile } from "../storage/private-file.ts";

/** Saves a secret that could not be handed over, and returns the error that says where it is. */
export async function rescueSecret(
  secret: string,
  label: string,
  why: string,
  configFolder: string,
): Promise<CliError> {
  const name = `recovered-${label.replace(/[^\w-]+/g, "-").slice(0, 80)}-${crypto.randomUUID().slice(0, 8)}.secret`;
  const failure = (where: string, fix: string): CliError =>
    new CliError(Exit.failure, "secret_not_delivered", `it was not handed over (${why}); ${where}`, { fix });

  for (const folder of [configFolder, tmpdir()]) {
    const path = join(folder, name);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writePrivateFile(path, secret);
      return failure(`it is saved in ${path}`, "put it where it belongs, then delete that file");
    } catch {
      // The next place may still work.
    }
  }
  // A secret in a log can be rotated; one that is lost may have cut a receiver off.
  return failure(
    `no file can be written either, so here it is: ${secret}`,
    "store it, and replace it if this output is logged",
  );
}
