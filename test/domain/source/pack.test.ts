import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, readdirSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { testWith } from "../../support/processes.ts";
import { tempFolder } from "../../support/world.ts";
import { named, pem, refuses, tree, unzipped, zipOf } from "./trees.ts";

const SIZES = { empty: 0, "a/small": 10, exact: 256 * 1024, "é/large": 700_000 };
const contents = () =>
  Object.fromEntries(
    Object.entries(SIZES).map(([name, size]) => [name, randomBytes(size / 2).toString("hex")]),
  );

test("the archive holds the files, and can be read again after a stream was given up", async () => {
  const files = contents();
  const progress = [];
  const { archive } = await tree(files).survey("", {}, { onProgress: (...step) => progress.push(step) });
  for await (const _ of archive.open()) break;
  const found = Object.entries(await unzipped(archive)).map(([name, bytes]) => [name, bytes.toString()]);
  expect(Object.fromEntries(found)).toEqual(files);
  expect((await buffer(archive.open())).length).toBe(archive.size);
  const total = Object.values(SIZES).reduce((sum, size) => sum + size);
  expect(progress.at(-1)).toEqual([total, total]);
});

testWith(["unzip"], "unzip finds nothing wrong with it", async () => {
  const here = tree(contents());
  here.write({ "../a.zip": await buffer((await here.survey()).archive.open()) });
  expect(execFileSync("unzip", ["-tq", join(here.home, "a.zip")]).toString()).toMatch(/^No errors/);
});

test("the digest follows paths and contents, not times, places or logs", async () => {
  const digest = async (here) => (await here.survey()).digest;
  const old = tree({ a: "1", b: "2", ".env": "", "scan.log": "Started" });
  utimesSync(join(old.root, "a"), 1, 1);
  const others = [
    { a: "1", b: "2" },
    { a: "1", b: "3" },
    { a: "1", c: "2" },
    { a: "12", b: "" },
  ];
  const digests = await Promise.all(others.map((files) => digest(tree(files))));
  expect(await digest(old)).toBe(digests[0]);
  expect(new Set(digests).size).toBe(4);
});

test.skipIf(process.platform === "win32")(
  "the archive has no name that a killed run could leave",
  async () => {
    const here = tree(named(["a.c"]));
    const folder = tempFolder();
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    await here.survey("", {}, { onProgress: () => expect(readdirSync(folder)).toEqual([]) });
    vi.stubEnv("TMPDIR", join(folder, "gone"));
    await expect(here.survey()).rejects.toThrow(/cannot write the archive in .*gone/);
  },
);

const swap = (path, target, type) => {
  rmSync(path, { recursive: true });
  symlinkSync(target, path, type);
};

test.each([
  ["is gone", /cannot read .*a\.c/, ({ root }) => rmSync(join(root, "lib/a.c"))],
  ["became a key", /a\.c became a key/, (here) => here.write({ "lib/a.c": pem("PRIVATE KEY").padEnd(100) })],
  [
    "is another",
    /a\.c was replaced/,
    ({ root, home }) => renameSync(join(home, "out/a.c"), join(root, "lib/a.c")),
  ],
  ["is a link", /a\.c was replaced/, ({ root, home }) => swap(join(root, "lib/a.c"), join(home, "out/a.c"))],
  [
    "is behind a link",
    /a\.c was replaced/,
    ({ root, home }) => swap(join(root, "lib"), join(home, "out"), "junction"),
  ],
])("a file that %s since it was listed is refused", async (_, message, change) => {
  const here = tree({ first: 1, "lib/a.c": 100, "../out/a.c": 100 });
  await refuses(here.survey("", {}, { onProgress: () => change(here) }), message);
});

test("a file that grows or shrinks meanwhile goes as it is by then, and a new one stays", async () => {
  const here = tree({ first: "1", "scan.log": "one\n", short: "long" });
  const onProgress = () => {
    appendFileSync(join(here.root, "scan.log"), "two\n");
    here.write({ short: "s", unseen: "new" });
  };
  const { files, archive } = await here.survey("", {}, { onProgress });
  expect(files.map(({ size }) => size)).toEqual([1, 8, 1]);
  expect(Object.values(await unzipped(archive)).map(String)).toEqual(["1", "one\ntwo\n", "s"]);
});

test("a ZIP file goes as it is, whatever its name or fate, and has the digest of its content", async () => {
  const files = { "z.c": "z", "a/b.c": "b" };
  const bytes = await zipOf({ ...files, "a/": "" });
  const here = tree({ "code.bin": bytes });
  const source = await here.survey("code.bin");
  here.write({ "code.bin": bytes.length });
  expect(source.files.map(({ path }) => path)).toEqual(["a/b.c", "z.c"]);
  expect(await buffer(source.archive.open())).toEqual(bytes);
  expect(source.digest).toBe((await tree(files).survey()).digest);
});

test("a damaged, encrypted or empty ZIP file is refused, and so is any other file", async () => {
  const stored = await zipOf({ "ab/a.c": "content" }, { compress: false });
  const deflated = await zipOf({ "a.c": "x".repeat(999) });
  const replaced = (from, to) => Buffer.from(stored.toString("latin1").replaceAll(from, to), "latin1");
  const patched = (offset, value) => {
    const copy = Buffer.from(deflated);
    copy.writeUInt16LE(value, copy.indexOf("PK\x01\x02") + offset);
    return copy;
  };
  for (const [bytes, message] of [
    [stored.subarray(0, -10), /a\.zip cannot be read/],
    [replaced("content", "CONTENT"), /cannot be read: ab\/a\.c does not match its checksum/],
    [replaced("ab/", "../"), /cannot be read: invalid relative path/],
    [patched(24, 1), /cannot be read: a\.c cannot be unpacked/],
    [patched(8, 1), /a\.c is encrypted/],
    [await zipOf({}), /holds no files/],
    [await zipOf({ "a/": "" }), /holds no files/],
    ["text", /neither a folder nor a ZIP file/],
    ["", /neither a folder nor a ZIP file/],
  ]) {
    await refuses(tree({ "a.zip": bytes }).survey("a.zip"), message);
  }
});
