import { relative, sep } from "node:path";
import { decodeText } from "../../input/text.ts";
import type { Env } from "../../system.ts";
import { git } from "./git.ts";
import { keyOf, type Origin } from "./origin.ts";

/** The folder's path from the root of its checkout. */
export const folderIn = (root: string, folder: string): string => relative(root, folder).replaceAll(sep, "/");

/** What git knows of an upload's origin. Nothing, if the checkout has neither a remote nor a commit. */
export async function repositoryOf(
  root: string,
  folder: string,
  env: Env,
): Promise<Pick<Origin, "key" | "name" | "commit"> | undefined> {
  const ask = async (...words: string[]): Promise<string[]> =>
    (await git(root, env, words)).toString().split("\n").filter(Boolean);
  const [remotes, [head]] = await Promise.all([
    ask("remote"),
    ask("rev-parse", "--verify", "--quiet", "HEAD"),
  ]);
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  const [url = ""] = remote ? await ask("remote", "get-url", "--", remote) : [];
  const commit = (head ?? "0000000").slice(0, 7);
  const hosted = hostAndPathOf(url);
  if (hosted) return { key: keyOf(hosted.join("/").toLowerCase(), folder), name: hosted[1], commit };
  const [first] = head ? await ask("rev-list", "--first-parent", "--max-parents=0", head, "--") : [];
  return first ? { key: keyOf(first, folder), name: `repository-${first.slice(0, 7)}`, commit } : undefined;
}

/** Nothing, if the checkout lacks that commit, as a shallow one does, or the commit lacks the file. */
export function committedFile(
  root: string,
  commit: string,
  path: string,
  env: Env,
): Promise<string | undefined> {
  return git(root, env, ["cat-file", "blob", `${commit}:${path}`]).then(decodeText, () => undefined);
}

/** The same for https and ssh, and without any login. A remote that is a folder on this machine has none. */
function hostAndPathOf(remote: string): [host: string, path: string] | undefined {
  const [, host, path] =
    /^[a-z][\w+.-]*:\/\/(?:.*@)?(\[[^\]]+\]|[^/:]+)(?::\d*)?\/([^?#]+)/i.exec(remote) ??
    /^(?:[^@/]+@)?([^@/\\:]{2,}):(?!\/\/)(.+)/.exec(remote) ??
    [];
  if (!host || !path) return undefined;
  const plain = path.replace(/^\/+|(\.git)?\/*$/gi, "");
  // Azure Repos spells a path in two ways.
  const inAzure = /dev\.azure\.com$/i.test(host) && plain.replace(/^v3\/|(?<=\/)_git\//, "");
  return [host.replace(/^(www|ssh|altssh)\./i, ""), inAzure || plain];
}
