import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { installed, testWith } from "./processes.ts";
import { BIN } from "./world.ts";

const DRIVER = join(import.meta.dirname, "wine-driver.cjs");
let wineEnv = null;
let lastCredentials = [];

export const testUnderWine = (name, body) =>
  testWith(["wine", "wineserver", "node.exe"], `under Wine, ${name}`, body);

/** Ends the one prefix that all tests share, since making one takes seconds. */
export function stopWine() {
  if (!wineEnv) return;
  spawnSync("wineserver", ["--kill"], { env: { ...process.env, ...wineEnv } });
  rmSync(wineEnv.WINEPREFIX, { recursive: true, force: true, maxRetries: 5 });
}

/** A sandbox, and cmd.exe to type into. In a line, NODE stands for node.exe. */
export async function onWindows(options) {
  const world = await installed(options);
  if (!wineEnv) {
    const WINEPREFIX = mkdtempSync(join(tmpdir(), "pentestctl-wine-"));
    wineEnv = { WINEPREFIX, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml=" };
    // Left to itself, the server ends soon after each program, which may be just as the next one starts.
    await world.sh(
      "(wineserver --persistent; wine wineboot -i; wine winecfg -v win10) >/dev/null 2>&1",
      wineEnv,
    );
  }
  // What a failed test left must not fail the next.
  const earlier = new Set(lastCredentials.map(({ account }) => account));
  world.read = (name) => readFileSync(world.file(name), "utf8");
  /** Runs lines side by side. After that, `world.credentials` has the tool's entries in the Credential Manager. */
  world.atOnce = async (...lines) => {
    world.file("job.json", JSON.stringify({ bin: `Z:${BIN}`, lines }));
    const { code } = await world.sh(`wine "$(command -v node.exe)" "Z:${DRIVER}" >log 2>&1`, wineEnv);
    expect(code, world.read("log")).toBe(0);
    const { results, credentials } = JSON.parse(world.read("results.json"));
    // It holds secrets, and tests look for those in every file.
    rmSync(world.file("results.json"));
    lastCredentials = credentials;
    world.credentials = credentials.filter(({ account }) => !earlier.has(account));
    return results;
  };
  world.windows = async (line) => (await world.atOnce(line))[0];
  return world;
}
