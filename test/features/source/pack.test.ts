import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, readdirSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { testWith } from "../../support/processes.ts";
import { tempFolder } from "../../support/world.ts";
import { named, pack, pem, refuses, tree, unzipped, zipOf } from "./trees.ts";

const SIZES = { empty: 0, "a/small": 10, exact: 256 * 1024, "é/large": 700_000 };
const contents = () =>
  Object.fromEntries(
    Object.entries(SIZES).map(([name, size]) => [name, randomBytes(size / 2).toString("hex")]),
  );

test("the archive holds the files, and can be read again after a stream was given up", async () => {
  const files = contents();
  const progress = [];
  const archive = await pack(await tree(files).survey(), { onProgress: (...step) => progress.push(step) });
  for await (const _ of archive.open()) break;
  const found = Object.entries(await unzipped(archive)).map(([name, bytes]) => [name, bytes.toString()]);
  expect(Object.fromEntries(found)).toEqual(files);
  expect((await buffer(archive.open())).length).toBe(archive.size);
  const total = Object.values(SIZES).reduce((sum, size) => sum + size);
  expect([progress[0], progress.at(-1)]).toEqual([
    [0, total],
    [total, total],
  ]);
});

testWith(["unzip"], "unzip finds nothing wrong with it", async () => {
  const here = tree(contents());
  here.write({ "../a.zip": await buffer((await pack(await here.survey())).open()) });
  expect(execFileSync("unzip", ["-tq", join(here.home, "a.zip")]).toString()).toMatch(/^No errors/);
});

test("the digest follows paths and contents, not times or places", async () => {
  const digest = async (here) => (await pack(await here.survey())).digest;
  const old = tree({ a: "1", b: "2", ".env": "" });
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
    const source = await tree(named(["a.c"])).survey();
    const folder = tempFolder();
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    await pack(source, { onProgress: () => expect(readdirSync(folder)).toEqual([]) });
    vi.stubEnv("TMPDIR", join(folder, "gone"));
    await expect(pack(source)).rejects.toThrow(/cannot write the archive in .*gone/);
  },
);

const swap = (path, target, type) => {
  rmSync(path, { recursive: true });
  symlinkSync(target, path, type);
};

test.each([
  ["grew", /a\.c changed size/, (here) => here.write({ "lib/a.c": 101 })],
  ["shrank", /a\.c changed size/, (here) => here.write({ "lib/a.c": 99 })],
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
])("a file that %s since the survey is refused", async (_, message, change) => {
  const here = tree({ "lib/a.c": 100, "../out/a.c": 100 });
  const source = await here.survey();
  change(here);
  await refuses(pack(source), message);
});

test("a file that grows while it is read is refused, and a new one is not packed", async () => {
  const here = tree({ a: 600_000 });
  const source = await here.survey();
  here.write({ b: "new" });
  expect(Object.keys(await unzipped(await pack(source)))).toEqual(["a"]);
  const onProgress = (done) => done > 0 && appendFileSync(join(here.root, "a"), "x");
  await refuses(pack(source, { onProgress }), /changed size/);
});

test("packing stops when it is asked to", async () => {
  const stop = new AbortController();
  const onProgress = vi.fn((done) => done > 0 && stop.abort());
  const source = await tree({ a: 2_000_000 }).survey();
  await expect(pack(source, { signal: stop.signal, onProgress })).rejects.toMatchObject({ exit: 130 });
  expect(onProgress).toHaveBeenCalledTimes(2);
});

test("a ZIP file goes as it is, whatever its name, and its keys are named", async () => {
  const bytes = await zipOf({
    "z.c": "z",
    "a/": "",
    "a/.env": "",
    "a/id_rsa": "",
    notes: pem("PRIVATE KEY"),
  });
  const here = tree({ "code.bin": bytes });
  const source = await here.survey("code.bin");
  expect(source).toMatchObject({
    kind: "zip",
    name: "code.bin.zip",
    keyLike: ["a/.env", "a/id_rsa", "notes"],
  });
  expect(source.files.map(({ path }) => path)).toEqual(["a/.env", "a/id_rsa", "notes", "z.c"]);
  const archive = await pack(source);
  here.write({ "code.bin": bytes.length });
  utimesSync(source.root, 1, 1);
  expect(await buffer(archive.open())).toEqual(bytes);
  expect(archive).toMatchObject({
    size: bytes.length,
    digest: createHash("sha256").update(bytes).digest("hex"),
  });
  await refuses(pack(source), /was rewritten/);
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
    [stored.subarray(0, -10), /a\.zip is damaged/],
    [replaced("content", "CONTENT"), /damaged: ab\/a\.c does not match its checksum/],
    [replaced("ab/", "../"), /damaged: invalid relative path/],
    [patched(24, 1), /damaged: a\.c cannot be unpacked/],
    [patched(8, 1), /a\.c in the ZIP file .* is encrypted/],
    [await zipOf({}), /holds no files/],
    [await zipOf({ "a/": "" }), /holds no files/],
    ["text", /neither a folder nor a ZIP file/],
    ["", /neither a folder nor a ZIP file/],
  ]) {
    await refuses(tree({ "a.zip": bytes }).survey("a.zip"), message);
  }
});
