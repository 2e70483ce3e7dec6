import { join } from "node:path";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { loadPreferences } from "../../cli/settings.ts";
import { ORDINARY_FILE, saveFile } from "../../cli/steps/saving.ts";
import { type Key, PROJECT_ONLY, type Values } from "../../config/keys.ts";
import { editedProjectFile } from "../../config/project-file.ts";
import { PROJECT_FILE } from "../../config/project-search.ts";
import { usageError } from "../../errors.ts";
import { textOf } from "../../terminal/view.ts";
import { warnOfProblems } from "./rows.ts";

export const projectFlag = flag.toggle(`Change the project's ${PROJECT_FILE}, and not your own config`);

/** Sets a key, or for `undefined` removes it, and says what is in force afterwards. */
export async function writeSetting(
  context: Context,
  key: Key,
  value: Values[Key] | undefined,
  inProject: boolean,
): Promise<void> {
  const { say, out, preferences: before } = context;
  if (!inProject && PROJECT_ONLY.includes(key)) {
    const instead = key === "account" ? "accounts use" : "workspaces use";
    throw usageError(
      `only a project sets ${key}`,
      `add --project, or for yourself run: pentestctl ${instead}`,
    );
  }
  const source = inProject ? "project" : "user";
  const path = inProject ? projectPath(context) : before.userFile.path;
  const write = (one: Key, to?: Values[Key]): Promise<boolean> =>
    inProject ? writeProject(context, path, one, to) : before.userFile.write(one, to);
  const was = before.of(source, "provider")?.value;
  // A collection is an id of one provider's, and would name another place with the next.
  if (key === "provider" && was && was !== value && before.of(source, "collection")) {
    await write("collection");
    say.line(`Removed the collection ${before.of(source, "collection")?.value}, which was for ${was}.`);
  }
  const wasSet = await write(key, value);
  if (value !== undefined) say.done(`Set ${key} to ${textOf(value)} in ${path}`);
  else if (wasSet) say.done(`Removed ${key} from ${path}`);
  else say.line(`${key} was not set in ${path}.`);

  const now = await loadPreferences(context.globals, context.system);
  warnOfProblems(context, now);
  const winner = now.get(key);
  if (winner && winner.from !== path) {
    say.line(`Here ${key} is ${textOf(winner.value)}, from ${winner.from}.`);
  }
  const collection = now.of(source, "collection");
  const here = inProject ? " --project" : "";
  if (collection && key === "collection" && !now.of(source, "provider")) {
    const fix = `pentestctl config set provider PROVIDER${here}`;
    say.warn(`the collection ${collection.value} is not used until a provider is stored beside it`, fix);
  }
  if (out.isJson) await out.record({ key, value: value ?? null, source, from: path });
}

/** Resolves with whether the key was set before. */
async function writeProject(
  context: Context,
  path: string,
  key: Key,
  value: Values[Key] | undefined,
): Promise<boolean> {
  await context.lock(path, `writing ${path}`);
  const { wasSet, text, mode = ORDINARY_FILE } = editedProjectFile(path, key, value);
  if (text !== undefined) await saveFile(path, text, mode);
  return wasSet;
}

function projectPath({ preferences: { project } }: Context): string {
  const path = project.path ?? (project.home && join(project.home, PROJECT_FILE));
  if (!path) throw usageError("the working folder no longer exists");
  if (project.foreign.includes(path))
    throw usageError(`${path} belongs to another user, so it is not written`);
  return path;
}
