import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, test } from "vitest";
import { realClock } from "../../src/system.ts";
import { BIN, signedOut, tempFolder, until } from "./world.ts";

const isInstalled = (tool) => spawnSync("sh", ["-c", `command -v ${tool}`]).status === 0;

/** A test that needs other programs. CI requires them; elsewhere it is skipped, with the reason. */
export function testWith(tools, name, body) {
  test(name, (context) => {
    const missing = tools.filter((tool) => !isInstalled(tool)).join(", ");
    if (missing && process.env.REQUIRE_TEST_TOOLS) throw new Error(`not installed: ${missing}`);
    if (missing) context.skip(`not installed: ${missing}`);
    return body();
  });
}

/** Starts a bash script in a process group of its own, which ends with the test. */
export function startShell(script, { env, cwd }) {
  const child = spawn("bash", ["-c", script], {
    env,
    cwd,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const shell = { stdout: "", stderr: "", kill: (signal) => child.kill(signal), pid: child.pid };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      shell[name] += text;
    });
  }
  shell.done = once(child, "close").then(([code]) => ({ code, stdout: shell.stdout, stderr: shell.stderr }));
  onTestFinished(() => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  });
  return shell;
}

/** A sandbox on the real clock, and shells that have the built program on their PATH. */
export async function installed({ token = true, ...options } = {}) {
  const world = await signedOut({ speed: 50, ...options, clock: realClock });
  const bin = join(world.folder, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "pentestctl"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
    mode: 0o755,
  });
  Object.assign(world.env, { PATH: `${bin}:${process.env.PATH}`, HOME: world.folder, LANG: "C.UTF-8" });
  if (token) world.useToken(world.sandbox.tokens.admin.meta.secret);
  world.spawn = (script, env) => startShell(script, { env: { ...world.env, ...env }, cwd: world.folder });
  world.sh = (script, env) => world.spawn(script, env).done;
  return world;
}

/** A real pseudo-terminal, in a tmux server of its own. */
export function openTerminal(world, command = "bash --norc", columns = 120, rows = 60) {
  const socket = join(tempFolder(), "tmux");
  const options = {
    env: { ...world.env, TERM: "xterm", HISTFILE: "/dev/null" },
    cwd: world.folder,
    encoding: "utf8",
  };
  const tmux = (...args) => execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], options);
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), command);
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-200");
  return {
    screen,
    tmux,
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", text),
    enter: (line) => tmux("send-keys", "-l", `${line}\r`),
    shows: (pattern) =>
      until(() => screen().match(pattern)).catch(() => {
        throw new Error(`${pattern} never appeared on:\n${screen()}`);
      }),
  };
}
