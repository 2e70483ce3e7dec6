// Loads the built program like `require`, but with its cached bytecode.
const { readFileSync, statSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

const dist = join(__dirname, "../dist");
const usesBytecode = !process.env.NODE_DISABLE_COMPILE_CACHE;

/** Bytecode fits only the Node that made it. Two builds of one version differ in size. */
const NODE = [process.version, process.platform, process.arch, statSync(process.execPath).size].join("-");

/**
 * Bytecode takes time to load, so help and Tab, which need little of the program, have smaller caches of it.
 * @type {"help" | "tab" | "run"}
 */
const use = process.argv[2] === "__complete" ? "tab" : process.argv.includes("--help") ? "help" : "run";

/** @param {string} part */
const cachePath = (part) => join(dist, `${part === "cli" ? `cli-${use}` : part}.${NODE}.cache`);

/**
 * A cache is this number, and then the bytecode. V8 itself checks only the length of the source, and
 * crashes on a flipped bit.
 * @type {(source: Buffer, bytecode: Buffer) => number}
 */
const checksum = (source, bytecode) => crc32(bytecode, crc32(source));

/** @type {Map<string, {source: Buffer, script: Script, exports: unknown}>} */
const loaded = new Map();
let lacksBytecode = false;

/** @type {(part: string, source: Buffer) => Buffer | undefined} */
function readBytecode(part, source) {
  try {
    const cache = readFileSync(cachePath(part));
    const bytecode = cache.subarray(8);
    if (cache.readDoubleLE() === checksum(source, bytecode)) return bytecode;
  } catch {
    // Without it, the source is compiled as usual.
  }
  lacksBytecode = true;
  return undefined;
}

/**
 * @param {string} part The name of a file in dist/, without `.js`. The build has made each a function.
 * @returns {unknown}
 */
function load(part) {
  if (!loaded.has(part)) {
    const filename = join(dist, `${part}.js`);
    const source = readFileSync(filename);
    const cachedData = usesBytecode ? readBytecode(part, source) : undefined;
    const script = new Script(source.toString(), { filename, cachedData });
    const module = { exports: {} };
    script.runInThisContext()(module, module.exports, link, dist);
    loaded.set(part, { source, script, exports: module.exports });
  }
  return loaded.get(part)?.exports;
}

/** The `require` of the parts, for the three kinds of name that the build leaves in them. */
function link(/** @type {string} */ id) {
  if (id.startsWith("./")) return load(id.slice(2, -3));
  if (!id.startsWith("later:")) return require(id);
  /** @type {Record<string | symbol, unknown> | undefined} */
  let module;
  const get = (/** @type {object} */ _, /** @type {string | symbol} */ name) => {
    module ??= require(id.slice("later:".length));
    return module?.[name];
  };
  return new Proxy({}, { get });
}
link.resolve = require.resolve;

/** @param {string} executable */
function start(executable) {
  process.once("exit", () => {
    if (lacksBytecode) require("./renew-bytecode.js").startRenewal(cachePath("renewing"));
  });
  return /** @type {typeof import("../src/start.ts")} */ (load("cli")).start(executable);
}

module.exports = { cachePath, checksum, dist, load, loaded, start, use };
