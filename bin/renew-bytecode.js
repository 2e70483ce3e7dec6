const { spawn, spawnSync } = require("node:child_process");
const { rmSync, statSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");

/** Of runs side by side only the first does the work, and one that fails is not repeated at once. */
const PAUSE_MS = 10 * 60_000;

/** These processes get none of the user's other variables, and hold none of the user's streams or folders. */
const { TMPDIR, LD_LIBRARY_PATH } = process.env;
/** @type {import("node:child_process").CommonSpawnOptions} */
const APART = { env: { TMPDIR, LD_LIBRARY_PATH }, cwd: tmpdir(), stdio: "ignore", windowsHide: true };

/**
 * Writes the bytecode for this Node in the background, where the install can be written. Bytecode is code, so it is
 * kept nowhere else. A failure costs only speed, and is not reported.
 * @param {string} marker A file beside the caches, which exists while they are being written.
 */
function startRenewal(marker) {
  try {
    const age = Date.now() - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (Math.abs(age) > PAUSE_MS) rmSync(marker);
    writeFileSync(marker, "", { flag: "wx" });
    spawn(process.execPath, [__filename, marker], { ...APART, detached: true });
  } catch {
    // The install cannot be written, or another run is at it.
  }
}

/** In a process for each use. Returns whether all went well. */
function writeBytecode() {
  const script = join(__dirname, "write-bytecode.js");
  return [[], ["--help"], ["__complete"]].every(
    (words) => spawnSync(process.execPath, [script, ...words], { ...APART, timeout: 60_000 }).status === 0,
  );
}

if (require.main === module) {
  const [marker] = process.argv.slice(2);
  if (!writeBytecode()) process.exitCode = 1;
  else if (marker) rmSync(marker);
}

module.exports = { startRenewal, writeBytecode };
