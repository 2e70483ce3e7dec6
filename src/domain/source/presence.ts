import type { Finding } from "../../api/findings.ts";
import { decodeText } from "../../input/text.ts";
import { filesOf, packageOf, snippetOf } from "../findings/location.ts";
import type { Source } from "./source.ts";

// Whether the code that a finding is about is in an upload.

const squeezed = (text: string): string => text.replace(/\s+/g, "");

/** The pieces of a snippet that must all be there. A model wrote it, so its spacing is not trusted, and it may skip lines. */
const piecesOf = (snippet: string): string[] =>
  snippet
    .split(/^\W*(?:\.\.\.|…).*$/m)
    .map(squeezed)
    .filter(Boolean);

/** The files that a finding names: for a dependency, its manifest. */
export const pathsOf = (finding: Finding): string[] =>
  [
    ...new Set([
      ...filesOf(finding),
      ...filesOf({ id: finding.id, code_locations: finding.code_locations }),
      ...packageOf(finding).manifest.split(", "),
    ]),
  ].filter(Boolean);

/** The upload's own spelling of a path. The platform may put its working folder in front. */
export function pathIn(paths: ReadonlySet<string>, named: string): string | undefined {
  const names = named.split("/");
  const isAbsolute = names[0] === "";
  return (isAbsolute ? names.map((_, at) => names.slice(at).join("/")) : [named]).find((path) =>
    paths.has(path),
  );
}

/** For each snippet, the files that have it. The archive is read once. */
export async function filesWith({ archive }: Source, snippets: string[]): Promise<string[][]> {
  const sought = snippets.map((snippet) => ({ pieces: piecesOf(snippet), files: [] as string[] }));
  const wanted = sought.filter(({ pieces }) => pieces.length > 0);
  for (const { path, read } of wanted.length > 0 ? await archive.files() : []) {
    const text = squeezed(decodeText(await read()));
    for (const { pieces, files } of wanted)
      if (pieces.every((piece) => text.includes(piece))) files.push(path);
  }
  return sought.map(({ files }) => files);
}

/**
 * For each finding, whether its snippet is still in the upload, or without one its file. One that names neither
 * cannot be ruled out. `isOurs` is false where nothing says that it is of the same repository: only its snippet in
 * its own file then ties it to this upload.
 */
export async function stillIn(
  source: Source,
  earlier: { finding: Finding; isOurs: boolean }[],
): Promise<boolean[]> {
  const paths = new Set(source.files.map(({ path }) => path));
  const holders = await filesWith(
    source,
    earlier.map(({ finding }) => snippetOf(finding)),
  );
  return earlier.map(({ finding, isOurs }, at) => {
    const [named, having = []] = [pathsOf(finding), holders[at]];
    const files = named.flatMap((path) => pathIn(paths, path) ?? []);
    if (!isOurs) return files.some((file) => having.includes(file));
    return piecesOf(snippetOf(finding)).length > 0
      ? having.length > 0
      : named.length === 0 || files.length > 0;
  });
}
