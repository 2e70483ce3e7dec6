import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import which from "which";
import type { Env } from "../system.ts";

/** The shell that runs a `--secret-cmd`. */
export interface Shell {
  /** Why the command surely cannot run, or could fail unseen, as far as that can be told without running it. */
  problemWith(command: string, env: Env): string | undefined;
  /** Runs the command on descriptors 0 to 2, and then writes to 3 if it left its input unread. */
  runWatched(command: string, options: SpawnOptions): ChildProcess;
}

const notACommand = (word: string): string => `there is no command "${word}"`;

const hidesFailure = (shell: string): string =>
  `${shell} sees only the last stage of a pipeline fail; use one command, or a script that checks each stage`;

/** The words that start a shell in which any stage's failure fails a pipeline, if the command may need one. */
function strictShellFor(command: string, env: Env | undefined): string[] | undefined {
  if (!command.includes("|")) return undefined;
  const options = ["-o", "pipefail"];
  const found = ["/bin/sh", "bash"].find(
    (shell) => spawnSync(shell, [...options, "-c", ":"], { env, stdio: "ignore" }).status === 0,
  );
  return found ? [found, ...options] : undefined;
}

/** The parts of a command in which `|` is no pipe. A substitution between double quotes can hold one. */
const PIPELESS_IN_SH = /\\.|'[^']*'|"(?:(?!\$\()[^"`])*"|\|\|/g;

/** `cat` makes the input a real pipe: Node's own is a socket, which a command cannot open as /dev/stdin. */
const WATCHED_BY_SH =
  'cat | { "$@" 3>&-; code=$?; read -r rest; [ -z "$rest" ] || echo unread >&3; exit $code; }';

const sh: Shell = {
  problemWith(command, env) {
    if (command.replace(PIPELESS_IN_SH, "").includes("|") && !strictShellFor(command, env))
      return hidesFailure("bash is not installed, and sh");
    const ask = (...args: string[]) => spawnSync("/bin/sh", args, { env, encoding: "utf8" });
    const syntax = ask("-n", "-c", command);
    if (syntax.status) return syntax.stderr.trim().replace(/^\S*sh: (-c: )?(line )?(\d+: )?/, "");
    // A plain word, after any plain variables. Anything else is the shell's to expand.
    const word = /^\s*(?:(?!PATH=)\w+=[\w./:@-]*\s+)*([\w./+-]+)(?=\s*$|\s*[;|&]|\s+[^\s(])/.exec(
      command,
    )?.[1];
    if (!word) return undefined;
    const test = word.includes("/") ? '[ -f "$1" ] && [ -x "$1" ]' : 'command -v -- "$1"';
    return ask("-c", test, "sh", word).status ? notACommand(word) : undefined;
  },
  runWatched(command, options) {
    const shell = strictShellFor(command, options.env) ?? ["/bin/sh"];
    return spawn("/bin/sh", ["-c", WATCHED_BY_SH, "sh", ...shell, "-c", command], options);
  },
};

const BUILT_INTO_CMD =
  /^(assoc|break|call|cd|chdir|cls|color|copy|date|del|dir|echo|endlocal|erase|exit|for|ftype|goto|if|md|mkdir|mklink|move|path|pause|popd|prompt|pushd|rd|rem|ren|rename|rmdir|set|setlocal|shift|start|time|title|type|ver|verify|vol)(\W|$)/i;

/** cmd.exe cannot look at what is left of its input, so a second Node process runs it and checks. */
const WATCHED_BY_NODE = `
  const { readSync, writeSync } = require("node:fs");
  const { status } = require("node:child_process").spawnSync(process.argv[1], { shell: true, stdio: "inherit" });
  try {
    if (readSync(0, Buffer.alloc(1)) > 0) writeSync(3, "unread");
  } catch (error) {
    if (error.code !== "EOF") throw error;
  }
  process.exitCode = status ?? 1;`;

const cmd: Shell = {
  problemWith(command) {
    if (command.replace(/\^.|"[^"]*"|\|\|/g, "").includes("|")) return hidesFailure("cmd.exe");
    const word = /^\s*([\w.\\:+-]+)(?=\s|$)/.exec(command)?.[1];
    // `C:` changes the drive.
    if (!word || word.endsWith(":") || BUILT_INTO_CMD.test(word)) return undefined;
    return which.sync(word, { nothrow: true }) ? undefined : notACommand(word);
  },
  runWatched: (command, options) => spawn(process.execPath, ["-e", WATCHED_BY_NODE, "--", command], options),
};

export const SHELL = process.platform === "win32" ? cmd : sh;
