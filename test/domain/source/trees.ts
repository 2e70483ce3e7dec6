import { execFileSync } from "node:child_process";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { fromBufferPromise } from "yauzl";
import { ZipFile } from "yazl";
import { prepareSource } from "../../../src/domain/source/prepare.ts";
import { tempFolder } from "../../support/world.ts";

export const MIB = 2 ** 20;
export const pem = (label) => `-----BEGIN ${label}-----\nbm90IGEga2V5\n-----END ${label}-----\n`;

/** A number stands for a sparse file of that size. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "number" ? "" : content);
    if (typeof content === "number") truncateSync(path, content);
  }
}

export const named = (names) => Object.fromEntries(names.map((name) => [name, `this is ${name}`]));

/** A folder of code, and a home folder of its own. */
export function tree(files = {}, { checkout = false, hasGit = true } = {}) {
  const home = tempFolder();
  const root = join(home, "app");
  const env = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  const git = (...words) =>
    execFileSync("git", [...identity, ...words], { cwd: root, env, encoding: "utf8", stdio: "pipe" });
  mkdirSync(root);
  if (checkout) git("init", "-q");
  writeFiles(root, files);
  const survey = async (below = "", more = {}, options = {}) => {
    const source = await prepareSource(join(root, below), {
      env: { ...env, ...(hasGit ? {} : { PATH: "" }), ...more },
      cwd: root,
      configFolder: join(home, "config"),
      ...{ exclude: [], include: [], own: [], credentials: [], masksSecrets: true },
      ...options,
    });
    onTestFinished(() => source.archive.close());
    return source;
  };
  return {
    home,
    root,
    git,
    survey,
    write: (more) => writeFiles(root, more),
    /** The names in the archive, which must be those that the survey listed. */
    async uploaded(below, more, options) {
      const source = await survey(below, more, options);
      const names = Object.keys(await unzipped(source.archive));
      expect(names).toEqual(source.files.map(({ path }) => path));
      return names;
    },
    commit: () => git("add", "-A") + git("commit", "-qm", "a"),
    leftOut: async (options) =>
      Object.fromEntries((await survey("", {}, options)).leftOut.map(({ path, why }) => [path, why])),
  };
}

export async function unzipped(archive) {
  const zip = await fromBufferPromise(await buffer(archive.open()), { strictFileNames: true });
  const files = {};
  for await (const entry of zip.eachEntry()) {
    files[entry.fileName] = await buffer(await zip.openReadStreamPromise(entry));
  }
  return files;
}

export function zipOf(files, options = {}) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(files)) {
    if (name.endsWith("/")) zip.addEmptyDirectory(name);
    else zip.addBuffer(Buffer.from(content), name, options);
  }
  zip.end();
  return buffer(zip.outputStream);
}

export async function refuses(work, message) {
  await expect(work).rejects.toThrow(message);
  await expect(work).rejects.toMatchObject({ exit: 2 });
}
