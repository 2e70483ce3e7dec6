import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import which from "which";
import { usageError } from "../errors.ts";
import { expandHome } from "../input/path.ts";
import type { Env } from "../system.ts";
import type { Destination } from "./destination.ts";
import { SHELL } from "./shell.ts";

const MAX_OUTPUT_LENGTH = 65_536;
const MAX_SCRIPT_BYTES = 2 ** 20;

interface CommandOptions {
  env: Env;
  signal: AbortSignal;
  /** Gets what the command printed, with the secret masked. */
  onOutput(text: string): void;
}

/** Runs a command with the secret on its stdin. One that surely cannot run is refused now, before any request. */
export function commandDestination(command: string, { env, signal, onOutput }: CommandOptions): Destination {
  const problem = SHELL.problemWith(command, env);
  if (problem) throw usageError(`--secret-cmd cannot run: ${problem}`);

  const put: Destination["put"] = async (secret, { variables }) => {
    const child = SHELL.runWatched(command, {
      env: { ...env, ...variables },
      // An earlier Ctrl-C must not cost the secret. Only one that comes now ends the command.
      signal: signal.aborted ? undefined : signal,
      stdio: Array<"pipe">(4).fill("pipe"),
    });
    const [stdin, stdout, stderr, unreadSignal] = child.stdio;
    let [output, isUnread] = ["", false];
    const collect = (chunk: Buffer): void => {
      if (output.length < MAX_OUTPUT_LENGTH) output += chunk;
    };
    stdout?.on("data", collect);
    stderr?.on("data", collect);
    unreadSignal?.on("data", () => {
      isUnread = true;
    });
    stdin?.on("error", () => {}).end(secret);

    // A helper that the command leaves running, such as a clipboard's, may hold its output open for good.
    child.on("exit", () => setTimeout(() => [stdout, stderr].map((pipe) => pipe?.destroy()), 200).unref());
    const [code, killedBy] = await once(child, "close").catch((error: unknown) => {
      throw signal.aborted ? new Error("--secret-cmd was interrupted") : error;
    });
    if (output.trim()) onOutput(output.trimEnd().replaceAll(secret, "********"));
    if (code !== 0) {
      throw new Error(`--secret-cmd ${killedBy ? `was ended by ${killedBy}` : `exited with ${code}`}`);
    }
    if (isUnread) throw new Error("--secret-cmd did not read it from stdin");
    return "given to --secret-cmd";
  };
  return { put };
}

/** The text of each script that a command names, by its path or on the PATH. */
export async function scriptsOf(command: string, env: Env): Promise<string[]> {
  const words = (command.match(/"[^"]*"|'[^']*'|[^\s"';|&<>()]+/g) ?? []).map((word) =>
    expandHome(word.replace(/^["']|["']$/g, "").replace(/^\$\{?HOME\b\}?/, "~"), env),
  );
  const sources: string[] = [];
  for (const path of words.flatMap((word) =>
    [word, which.sync(word, { nothrow: true, path: env.PATH }) ?? []].flat(),
  )) {
    const found = await stat(path).catch(() => undefined);
    if (found?.isFile() && found.size <= MAX_SCRIPT_BYTES)
      sources.push(await readFile(path, "utf8").catch(() => ""));
  }
  return sources;
}
