// The licences of other people's code, which must travel with it. Minifying drops them from the code itself.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";

const LICENCE = /^(licen[cs]e|copying)([-.](md|txt|mit|apache|bsd).*)?$/i;
const NOTICE = /^notice(\.(md|txt))?$/i;

/**
 * Some packages contain code of other projects without its licence. `PACKAGE/PROJECT.txt` in this folder is
 * that licence, as the project publishes it. To see whether a new package needs one, search it for
 * WebAssembly, "Copyright" and "License".
 */
const VENDORED = "scripts/vendored-licences";

const HEADING = `Third-party notices

pentestctl contains the packages below, in dist/ or in node_modules/. Each is under its own licence.
pentestctl's own licence is in LICENSE.
`;

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n").trimEnd();

/**
 * @param {string} folder
 * @param {RegExp} name
 */
const filesIn = (folder, name) =>
  existsSync(folder)
    ? readdirSync(folder)
        .filter((file) => name.test(file))
        .sort()
    : [];

/**
 * The files of which the bundle kept something.
 * @param {import("esbuild").Metafile} metafile
 */
const bundledFiles = ({ outputs }) =>
  Object.values(outputs).flatMap(({ inputs }) =>
    Object.entries(inputs).flatMap(([file, { bytesInOutput }]) => (bytesInOutput > 0 ? file : [])),
  );

/**
 * A file of each package that npm packs whole. An optional one that is not installed is not packed.
 * @param {string} root
 */
const packedFiles = (root) =>
  Object.entries(JSON.parse(read(join(root, "package-lock.json"))).packages)
    .flatMap(([folder, { inBundle }]) => (inBundle ? `${folder}/package.json` : []))
    .filter((file) => existsSync(join(root, file)));

/**
 * Each package's folder → the folders in it that lead to one of the files. Any may have a licence of its own.
 * @param {string[]} files
 */
function byPackage(files) {
  /** @type {Map<string, Set<string>>} */
  const packages = new Map();
  for (const file of files) {
    const [, folder, inner] = file.match(/^(.*node_modules\/(?:@[^/]+\/)?[^/]+)\/(.+)$/) ?? [];
    if (!folder || !inner) continue;
    const used = packages.get(folder) ?? new Set(["."]);
    for (let at = posix.dirname(inner); at !== "."; at = posix.dirname(at)) used.add(at);
    packages.set(folder, used);
  }
  return packages;
}

/**
 * @param {string} root
 * @param {string} folder
 * @param {Set<string>} used
 */
function section(root, folder, used) {
  const { name, version, license } = JSON.parse(read(join(root, folder, "package.json")));
  if (typeof license !== "string") throw new Error(`${folder} names no licence in its package.json`);
  if (filesIn(join(root, folder), LICENCE).length === 0) throw new Error(`${folder} has no licence file`);

  const own = [...used]
    .sort()
    .flatMap((inner) =>
      [LICENCE, NOTICE]
        .flatMap((kind) => filesIn(join(root, folder, inner), kind))
        .map((file) => [posix.join(inner, file), read(join(root, folder, inner, file))]),
    );
  const vendored = filesIn(join(root, VENDORED, name), /\.txt$/).map((file) => [
    `Contains code of ${basename(file, ".txt")}`,
    read(join(root, VENDORED, name, file)),
  ]);
  const texts = [...own, ...vendored].map(([title, text]) => `--- ${title} ---\n\n${text}\n`);
  return [`${name} ${version} (${license})\n`, ...texts].join("\n");
}

/**
 * The text of THIRD-PARTY-NOTICES.txt. Throws for a package whose licence is not to be found.
 * @param {string} root
 * @param {import("esbuild").Metafile} metafile
 */
export function thirdPartyNotices(root, metafile) {
  const packages = byPackage([...bundledFiles(metafile), ...packedFiles(root)]);
  const sections = new Set([...packages].map(([folder, used]) => section(root, folder, used)));
  return [HEADING, ...[...sections].sort()].join(`\n${"=".repeat(80)}\n`);
}
