const { spawnSync } = require("node:child_process");
const { rmSync, statSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

/** Of runs side by side only the first does the work, and one that fails is not repeated at once. */
const PAUSE_MS = 10 * 60_000;

/**
 * Writes the bytecode for this Node, where the install can be written. Bytecode is code, so it is kept
 * nowhere else. A failure costs only speed, and is not reported.
 * @param {string} marker A file beside the caches, which exists while they are being written.
 */
function renewBytecode(marker) {
  try {
    const age = Date.now() - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (Math.abs(age) > PAUSE_MS) rmSync(marker);
    writeFileSync(marker, "", { flag: "wx" });
    if (writeBytecode()) rmSync(marker);
  } catch {
    // The install cannot be written, or another run is at it.
  }
}

/** In a process for each use, which gets none of the user's variables. Returns whether all went well. */
function writeBytecode() {
  const { TMPDIR, LD_LIBRARY_PATH } = process.env;
  const script = join(__dirname, "write-bytecode.js");
  return [["--help"], ["__complete"], []].every((words) => {
    const { status } = spawnSync(process.execPath, [script, ...words], {
      env: { TMPDIR, LD_LIBRARY_PATH },
      stdio: "ignore",
      timeout: 20_000,
      windowsHide: true,
    });
    return status === 0;
  });
}

module.exports = { renewBytecode, writeBytecode };
