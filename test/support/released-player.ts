import { createHmac } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startShell } from "./processes.ts";
import { observe } from "./released-promise.ts";
import { SCENES } from "./released-script.ts";
import { send } from "./servers.ts";
import { approve, tempFolder, until } from "./world.ts";

/** Stands for the sandbox's address in the stored files. */
export const PLATFORM = "https://pentest.example.com";

/** A folder whose shells have a checkout's built program on their PATH. */
function desk(checkout) {
  const folder = tempFolder();
  const bin = join(folder, "bin");
  mkdirSync(bin);
  const program = join(checkout, "bin/pentestctl.js");
  writeFileSync(join(bin, "pentestctl"), `#!/bin/sh\nexec "${process.execPath}" "${program}" "$@"\n`, {
    mode: 0o755,
  });
  const config = join(folder, "config");
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: folder,
    TMPDIR: folder,
    PENTESTCTL_CONFIG_DIR: config,
  };
  // With `exec`, a signal reaches the program and not the shell.
  const start = (line, vars) => startShell(`exec env ${line}`, { env: { ...env, ...vars }, cwd: folder });
  return { folder, config, env, start };
}

/** Waits for a running program to print something, and gives up as soon as it ends. */
async function printed(shell, pattern) {
  let hasEnded = false;
  shell.done.then(() => {
    hasEnded = true;
  });
  const find = () => (shell.stdout + shell.stderr).match(pattern)?.[0];
  await until(() => hasEnded || find());
  if (!find()) throw new Error(`${pattern} was never printed: ${shell.stderr}`);
  return find();
}

async function playScene(checkout, { play, speed, flags = "", env = {}, keepsConfig }, runHere) {
  const here = desk(checkout);
  const lines = {};
  const vars = {};
  const saved = {};
  const stored = {};

  const note = (line, result, options = {}) => {
    if (line in lines) throw new Error(`twice in one scene: ${line}`);
    for (const [name, pick] of Object.entries(options.save ?? {})) {
      const text = result.stdout.trim();
      const value = text && pick(/^[[{]/.test(text) ? JSON.parse(text) : text);
      if (!value) throw new Error(`no ${name} from ${line}\n${result.stdout}${result.stderr}`);
      vars[name] = saved[name] = value;
    }
    lines[line] = observe(line, result, { ...options, names: { ...saved, HOME: here.folder } });
  };
  const start = (line, options) => {
    const shell = here.start(line, vars);
    const done = shell.done.then((result) => note(line, result, options));
    const stop = () => {
      shell.kill("SIGTERM");
      return done;
    };
    return { shell, done, stop };
  };

  const sandbox = here.start(`pentestctl sandbox start --port 0 --speed ${speed} ${flags} --json`);
  const { url, tokens } = JSON.parse(await printed(sandbox, /\{.*\}\n/));
  vars.URL = url;
  for (const [name, token] of Object.entries(tokens)) vars[name.toUpperCase()] = token;
  for (const [name, value] of Object.entries(env)) here.env[name] = vars[value.slice(1)];
  const get = (path, headers) => send(url + path, { method: "GET", headers });

  const run = (line, options) => start(line, options).done;
  /** Like `run`, for a line that needs no shell and names no file, and so can do without a process. */
  const call = async (line, options) => {
    if (!runHere) return run(line, options);
    const filled = line.replace(/"\$(\w+)"/g, (_, name) => `'${vars[name]}'`);
    note(line, await runHere(filled, { env: here.env, cwd: here.folder }), options);
  };
  const callEach =
    (format, options) =>
    async (...commands) => {
      for (const command of commands) await call(`pentestctl ${command} ${format}`, options);
    };
  // Random secrets are replaced, so that nothing in the repository looks like a real one.
  const keep = (path, name = path) => {
    stored[name] = readFileSync(join(here.folder, path), "utf8")
      .replaceAll(url, PLATFORM)
      .replace(/_[\da-f]{48}/g, "_recorded");
  };

  await play({
    vars,
    run,
    call,
    json: callEach("--json"),
    columns: callEach("--format csv", { as: "header" }),
    keep,
    file(name, content) {
      mkdirSync(dirname(join(here.folder, name)), { recursive: true });
      writeFileSync(join(here.folder, name), content);
    },
    sign: (secret, time, body) => createHmac("sha256", secret).update(`${time}.${body}`).digest("hex"),
    async login(line, options) {
      const { shell, done } = start(line, options);
      await approve(url, await printed(shell, /\b[A-Z\d]{4}-[A-Z\d]{4}\b/));
      await done;
    },
    async listen(line, options) {
      const listener = start(line, options);
      vars.RECEIVER = await printed(listener.shell, /http:\/\/127\.0\.0\.1:\d+(?=\D)/);
      return listener;
    },
    async get(path) {
      const { status, body } = await get(path);
      note(`GET ${path}`, { code: status === 200 ? 0 : status, stdout: body, stderr: "" });
    },
    ended: (name) =>
      until(async () => {
        const { body } = await get(`/api/v1/scans/${vars[name]}`, {
          authorization: `Bearer ${tokens.admin}`,
        });
        return /"completed_at":"/.test(body);
      }),
  });
  sandbox.kill("SIGTERM");
  await sandbox.done;

  if (keepsConfig) for (const name of readdirSync(here.config)) keep(`config/${name}`);
  return { lines, stored };
}

/** The flags of every command, by walking `--help`. A flag that takes a value ends in `=`. */
async function readFlags(run) {
  const flags = {};
  const visit = async (command) => {
    const { stdout } = await run(`${command} --help`);
    const globals = command === "pentestctl" ? (await run(`${command} help settings`)).stdout : "";
    flags[command] = [...(stdout + globals).matchAll(/^ +((?:--?[\w-]+, )*--[\w-]+)( <)?/gm)]
      .flatMap(([, names, value]) => names.split(", ").map((name) => name + (value ? "=" : "")))
      .join(" ");
    const listed = stdout.match(/^.*commands:\n(?:.+\n)+/gim)?.join("") ?? "";
    // The lesser ones stand several on a row, after a heading.
    const names = [...listed.matchAll(/^ {2}(?:([a-z]\S*)|[A-Z].*? {2,}(.+))/gm)].flatMap(
      ([, name, row]) => name ?? row.split(", "),
    );
    for (const name of names) await visit(`${command} ${name}`);
  };
  await visit("pentestctl");
  return flags;
}

/**
 * Runs the script with a checkout's built program, against that checkout's own sandbox. `runHere` runs a line
 * in this process, which is much quicker; a recording does without it. `stored` has the fixture's other files.
 */
export async function playScript(checkout, runHere) {
  const runHelp = runHere ?? ((line) => desk(checkout).start(line).done);
  const play = async ([name, scene]) => [name, await playScene(checkout, scene, runHere)];
  const work = [readFlags(runHelp), ...Object.entries(SCENES).map(play)];
  // After a failure the rest must end too, before the test takes their folders away.
  await Promise.allSettled(work);
  const [flags, ...played] = await Promise.all(work);
  return {
    flags,
    scenes: Object.fromEntries(played.map(([name, { lines }]) => [name, lines])),
    stored: Object.assign({}, ...played.map(([, { stored }]) => stored)),
  };
}
