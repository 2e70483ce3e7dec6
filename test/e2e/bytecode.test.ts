import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { BIN, until } from "../support/world.ts";

/** Prints for each part of the program whether V8 took bytecode for it. */
const SPY = `const vm = require("vm");
vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    console.error(require("path").basename(options.filename), this.cachedDataRejected === false);
  }
};`;

/** A copy of the built package. */
async function install() {
  const world = await installed();
  for (const part of ["bin", "dist", "package.json", "node_modules/jq-wasm"]) {
    cpSync(join(BIN, "../..", part), world.file(`copy/${part}`), { recursive: true });
  }
  world.dist = (name = "") => world.file(`copy/dist/${name}`);
  world.caches = () => readdirSync(world.dist()).filter((name) => name.includes(".cache"));
  const ours = `${process.version}-${process.platform}-${process.arch}-${statSync(process.execPath).size}.cache`;
  world.cache = world.dist(`cli-help.${ours}`);
  world.marker = world.dist(`renewing.${ours}`);
  const node = `"${process.execPath}" --require ${world.file("spy.cjs", SPY)}`;
  world.copy = (line, env) => world.sh(`umask 077; ${node} copy/bin/pentestctl.js ${line}`, env);
  world.renewed = () => until(() => !existsSync(world.marker));
  world.forget = () => world.caches().map((name) => rmSync(world.dist(name)));
  return world;
}

const TABLE = "vulns list --limit 2 --format table";

test("a package without bytecode for this Node writes it beside the program, also in runs side by side", async () => {
  const world = await install();
  world.forget();
  const before = readdirSync(world.folder);
  const first = await Promise.all([world.copy(TABLE), world.copy(TABLE), world.copy("--help")]);
  expect(first.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(first.map(({ stderr }) => stderr).join("")).toContain("cli.js false");

  await world.renewed();
  // The table is loaded after WebAssembly, for which a flag of V8 is changed.
  expect(await world.copy(TABLE)).toEqual({
    code: 0,
    stdout: first[0].stdout,
    stderr: expect.stringContaining("cli.js true\nundici.js true\ntable.js true\n"),
  });
  expect(readdirSync(world.folder)).toEqual(before);
  expect(
    world
      .caches()
      .filter((name) => !name.endsWith(".cache") || statSync(world.dist(name)).mode % 0o1000 !== 0o644),
  ).toEqual([]);
});

test("bytecode with a flipped bit, or cut short, is never run, and is replaced", async () => {
  const world = await install();
  const { stdout } = await world.copy("--help");
  const good = readFileSync(world.cache);
  const flipped = fc.sample(fc.nat(good.length * 8 - 1), 12).map((bit) => {
    const bytes = Buffer.from(good);
    bytes[bit >> 3] ^= 1 << (bit & 7);
    return bytes;
  });
  writeFileSync(world.marker, "");
  for (const bytes of [...flipped, good.subarray(0, -1), Buffer.alloc(0), Buffer.alloc(good.length)]) {
    writeFileSync(world.cache, bytes);
    expect(await world.copy("--help")).toEqual({ code: 0, stdout, stderr: "cli.js false\n" });
  }
  // As a run leaves it that was killed long ago.
  utimesSync(world.marker, 0, 0);
  await world.copy("--help");
  await world.renewed();
  expect((await world.copy("--help")).stderr).toBe("cli.js true\n");
});

test("bytecode is tied to its build, even to one of the same length", async () => {
  const world = await install();
  writeFileSync(world.marker, "");
  writeFileSync(
    world.dist("cli.js"),
    readFileSync(world.dist("cli.js"), "utf8").replace("To start", "To begin"),
  );
  expect(await world.copy("--help")).toMatchObject({
    stdout: expect.stringContaining("To begin"),
    stderr: "cli.js false\n",
  });
});

test("where bytecode cannot be written or is turned off, the tool works and keeps none", async () => {
  const world = await install();
  world.forget();
  expect((await world.copy(TABLE, { NODE_DISABLE_COMPILE_CACHE: "1" })).code).toBe(0);
  expect(world.caches()).toEqual([]);
  // A full disk stops root too, as a file mode would not.
  expect((await world.sh(`ulimit -f 100; "${process.execPath}" copy/bin/renew-bytecode.js`)).code).toBe(1);
  expect(world.caches()).toEqual([]);
  symlinkSync("nowhere/at/all", world.marker);
  expect(await world.copy("--help")).toMatchObject({ code: 0, stderr: "cli.js false\n" });
});
