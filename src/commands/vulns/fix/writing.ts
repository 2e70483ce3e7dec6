import { chmodSync, chownSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { obstacle, type WorkTree } from "../../../domain/code/work-tree.ts";
import { CliError, cannotWrite } from "../../../errors.ts";
import { draftBeside } from "../../../storage/private-file.ts";
import type { FileChange } from "./plan.ts";

/**
 * Changes all the files or none. Each new and each old content is on disk before the first file is replaced, so
 * neither going on nor going back needs space. It is synchronous, so that no signal is handled halfway.
 */
export function writeChanges(tree: WorkTree, changes: FileChange[]): void {
  const files = changes.map((change) => {
    const target = join(tree.root, change.path);
    return { ...change, target, draft: draftBeside(target), spare: draftBeside(target) };
  });
  const [written, replaced]: [string[], typeof files] = [[], []];
  let path = "";
  const eachFile = (work: (file: (typeof files)[number]) => void): void => {
    for (const file of files) {
      path = file.path;
      work(file);
    }
  };
  const requireUnchanged = ({ before }: FileChange): void => {
    if (tree.read(path) !== before) throw obstacle(`${path} has changed since the diff was made`);
  };
  try {
    eachFile((file) => {
      requireUnchanged(file);
      written.push(file.draft, file.spare);
      writeLike(file.target, file.draft, file.after);
      if (files.length > 1) writeLike(file.target, file.spare, file.before);
    });
    eachFile(requireUnchanged);
    eachFile((file) => {
      renameSync(file.draft, file.target);
      replaced.push(file);
    });
  } catch (error) {
    for (const { spare, target } of replaced) renameSync(spare, target);
    const failure = error instanceof CliError ? error : cannotWrite(path, error);
    throw failure.with({ message: `nothing was changed: ${failure.message}` });
  } finally {
    for (const draft of written) rmSync(draft, { force: true });
  }
}

/** A new file with the mode of another, and with its owner where that can be given away. */
function writeLike(model: string, path: string, bytes: string): void {
  const { mode, uid, gid } = statSync(model);
  writeFileSync(path, bytes, { encoding: "latin1", flag: "wx", mode: 0o600, flush: true });
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
  chmodSync(path, mode);
}
