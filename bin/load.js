// Loads the built program like `require`, but with the bytecode that the build has cached.
const { readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const dist = join(__dirname, "../dist");
const HEAD = Buffer.from("(function (module, exports, require, __dirname) {");
const TAIL = Buffer.from("\n})");

/** @type {Map<string, {script: Script, exports: unknown}>} */
const loaded = new Map();

/**
 * Bytecode fits only the Node that made it. Any other finds no file, and compiles as usual.
 * @param {string} part
 */
const cachePath = (part) =>
  join(dist, `${part}.${process.version}-${process.platform}-${process.arch}.cache`);

/** @param {string} part */
function readBytecode(part) {
  try {
    return readFileSync(cachePath(part));
  } catch {
    return undefined;
  }
}

/** @param {string} part The name of a file in dist/, without `.js`. */
function load(part) {
  if (!loaded.has(part)) {
    const filename = join(dist, `${part}.js`);
    // Joined as bytes, since a second copy of the text on the heap costs a garbage collection.
    const source = Buffer.concat([HEAD, readFileSync(filename), TAIL]).toString();
    const script = new Script(source, { filename, cachedData: readBytecode(part) });
    const module = { exports: {} };
    const link = (/** @type {string} */ id) => (id.startsWith("./") ? load(id.slice(2, -3)) : require(id));
    script.runInThisContext()(module, module.exports, link, dist);
    loaded.set(part, { script, exports: module.exports });
  }
  return loaded.get(part)?.exports;
}

/** Saves the bytecode of every function that has run so far. Only the build calls this. */
function saveBytecode() {
  for (const [part, { script }] of loaded) writeFileSync(cachePath(part), script.createCachedData());
}

/** @param {string} executable */
const start = (executable) => /** @type {typeof import("../src/start.ts")} */ (load("cli")).start(executable);

module.exports = { saveBytecode, start };
