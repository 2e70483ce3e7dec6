import { randomBytes } from "node:crypto";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { MIB, refuses, tree, zipOf } from "./trees.ts";

const many = (count, content, folder = "gen/") =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}${index}`, content]));

/** Quicker than yazl, for a ZIP file at a limit. */
const zipOfZeros = (sizes) =>
  zipSync(Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, Buffer.alloc(size)])), {
    level: 1,
  });

const asZip = async (sizes) => tree({ "a.zip": zipOfZeros(sizes) }).survey("a.zip");

test("a folder may have 20,000 files, and the walk stops there", async () => {
  const here = tree({ ...many(20_000, ""), ".env": "" });
  expect((await here.survey()).files).toHaveLength(20_000);
  // The walk would fail in the last folder.
  here.write({ "a.c": "", "z/z/.gitignore/x": "" });
  await refuses(here.survey(), /limit of 20,000 files.* gen\/ \(20,000\), the top folder \(1\)/);
});

test("a ZIP file may have 20,000 files", async () => {
  expect((await asZip(many(20_000, 0))).files).toHaveLength(20_000);
  await refuses(asZip(many(20_001, 0)), /limit of 20,000 files.* gen\//);
});

test.each([
  ["a folder", (sizes) => tree(sizes).survey()],
  ["a ZIP file", asZip],
])("%s may have 25 MiB in a file, and 250 MiB in all", async (_, survey) => {
  expect((await survey(many(10, 25 * MIB))).files).toHaveLength(10);
  await refuses(
    survey({ a: 25 * MIB + 1, b: 26 * MIB, c: 1 }),
    /25 MiB for one file: b \(26 MiB\), a \(25.1 MiB\)$/,
  );
  await refuses(
    survey({ ...many(10, 25 * MIB), a: 1 }),
    /250 MiB unpacked, with 250.1 MiB; most is in gen\/ \(250 MiB\).* gen\/0 \(25 MiB\)/,
  );
});

test("what is left out counts for nothing", async () => {
  expect(await tree({ "a.c": "", "a.zip": 300 * MIB }).uploaded()).toEqual(["a.c"]);
});

const noise = (size) => randomBytes(size).fill("x", 0, 8);

test("a folder may come to 50 MiB zipped, and packing stops there", async () => {
  const here = tree({ a: noise(25 * MIB), b: noise(25 * MIB - 32 * 1024) });
  expect((await here.survey()).archive.size).toBeGreaterThan(50 * MIB - 32 * 1024);
  here.write({ c: noise(32 * 1024), d: 25 * MIB });
  let reached = 0;
  const onProgress = (done) => {
    reached = done;
  };
  await refuses(here.survey("", {}, { onProgress }), /50 MiB zipped; its biggest files are a \(25 MiB\)/);
  expect(reached).toBeLessThan(50 * MIB);
});

test("a ZIP file may have 50 MiB", async () => {
  const stored = (a, b) => zipOf({ a: Buffer.alloc(a), b: Buffer.alloc(b) }, { compress: false });
  const rest = 25 * MIB - (await stored(0, 0)).length;
  const here = tree({ "at.zip": await stored(25 * MIB, rest), "over.zip": await stored(25 * MIB, rest + 1) });
  expect((await here.survey("at.zip")).archive.size).toBe(50 * MIB);
  await refuses(here.survey("over.zip"), /over the limit of 50 MiB zipped/);
});
