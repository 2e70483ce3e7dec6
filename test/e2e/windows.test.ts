import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { installed, testWith } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { BIN, everythingIn, subscribe } from "../support/world.ts";

// The Windows build of Node, under Wine. That is not Windows, but it takes the tool's Windows paths.

const TOOLS = ["wine", "wineserver", "node.exe"];
const DRIVER = join(import.meta.dirname, "../support/wine-driver.cjs");
let wineEnv = null;

afterAll(() => {
  if (!wineEnv) return;
  spawnSync("wineserver", ["--kill"], { env: { ...process.env, ...wineEnv } });
  rmSync(wineEnv.WINEPREFIX, { recursive: true, force: true, maxRetries: 5 });
});

async function onWindows(options) {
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
  world.atOnce = async (...lines) => {
    world.file("job.json", JSON.stringify({ bin: `Z:${BIN}`, lines }));
    const { code } = await world.sh(
      `rm -f results.json; wine "$(command -v node.exe)" "Z:${DRIVER}" >log 2>&1`,
      wineEnv,
    );
    expect(code, readFileSync(world.file("log"), "utf8")).toBe(0);
    return JSON.parse(readFileSync(world.file("results.json"), "utf8"));
  };
  world.windows = async (line) => (await world.atOnce(line))[0];
  return world;
}

testWith(
  TOOLS,
  "under Wine, a device name or a word that is no command is refused before the request",
  async () => {
    const world = await onWindows();
    const places = ["NUL", "nul.txt", ".\\CON", "\\\\.\\NUL"].map((name) => `--secret-file ${name}`);
    const lines = [...places, '--secret-cmd "vaultt kv put"'].map(
      (place) => `tokens create --name x ${place}`,
    );
    const results = await world.atOnce(...lines, "scans sarif scan_c104e751 --output NUL");
    expect(results).toMatchObject([
      ...Array(4).fill(refused(/cannot write the secret to .*not a regular file/)),
      refused('no command "vaultt"'),
      refused("cannot write NUL"),
    ]);
    expect(world.tap.requests).toEqual([]);
  },
);

testWith(
  TOOLS,
  "under Wine, a secret that is left unread or sent to NUL goes to a recovery file",
  async () => {
    const world = await onWindows();
    for (const place of ['--secret-cmd "exit 0"', ">NUL"]) {
      const { code, stderr } = await world.windows(`tokens create --name x ${place}`);
      expect([code, stderr]).toEqual([1, expect.stringContaining("recovered-")]);
      expect(everythingIn(world.config)).toContain(world.sandbox.platform.tokens.at(-1).meta.secret);
    }
  },
);

testWith(TOOLS, "under Wine, a command that reads the secret gets it", async () => {
  const world = await onWindows();
  world.file("keep.cjs", 'require("fs").writeFileSync("kept", require("fs").readFileSync(0))');
  const { code, stderr } = await world.windows('tokens create --name x --secret-cmd "NODE keep.cjs"');
  expect(code, stderr).toBe(0);
  expect(readFileSync(world.file("kept"), "utf8")).toBe(world.sandbox.platform.tokens.at(-1).meta.secret);
});

testWith(TOOLS, "under Wine, pushes and rotations take turns", async () => {
  const world = await onWindows({ findings: 20, latencyMs: 100 });
  const push = "tickets push --all --only create --provider jira --yes";
  const rotate = `webhooks rotate ${(await subscribe(world)).id} --yes --secret-file s`;
  const results = await world.atOnce(push, push, rotate, rotate);
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(results.flatMap(({ stdout }) => stdout.match(/\tcreated\t/g) ?? [])).toHaveLength(20);
  expect(readFileSync(world.file("s"), "utf8")).toBe(world.acme.webhooks[0].meta.secret);
});

testWith(TOOLS, "under Wine, elevated runs in a project end with the scopes as they began", async () => {
  const world = await onWindows({ token: false, latencyMs: 100 });
  await world.login("--scope-profile minimal --ceiling full --storage file");
  const signIn = world.sandbox.platform.tokens.at(-1);
  const before = signIn.scopes;
  expect(await world.windows("config set provider jira --project")).toMatchObject({ code: 0 });
  const results = await world.atOnce("tickets preview 1 --elevate", "vulns list --elevate");
  expect(results).toMatchObject([{ code: 0, stdout: expect.stringContaining("Jira") }, { code: 0 }]);
  expect(signIn.scopes).toEqual(before);
});
