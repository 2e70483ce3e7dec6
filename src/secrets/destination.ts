import { spawn } from "node:child_process";
import { once } from "node:events";
import { reasonOf, usageError } from "../errors.ts";
import { beginFile, regularFileAt, writePrivateFile } from "../storage/private-file.ts";
import type { Env } from "../system.ts";

/** A place, other than stdout, that takes a secret. */
export interface Destination {
  /** Completes "The secret was …". */
  done: string;
  put(secret: string): Promise<void>;
}

/** Proves, before any request, that the file can be written. Only a rotation may replace content. */
export async function fileDestination(path: string, replace: boolean): Promise<Destination> {
  const inspect = async (): Promise<string> => {
    const file = await regularFileAt(path);
    if (file.size > 0 && !replace) throw new Error("it already has content");
    return file.path;
  };
  try {
    await (await beginFile(await inspect())).discard();
  } catch (error) {
    throw usageError(`cannot write the secret to ${path}: ${reasonOf(error)}`);
  }
  return { done: `saved in ${path}`, put: async (secret) => writePrivateFile(await inspect(), secret) };
}

const MAX_OUTPUT_LENGTH = 65_536;

export interface CommandOptions {
  env: Env;
  signal: AbortSignal;
  /** Gets what the command printed, with the secret masked. */
  onOutput(text: string): void;
}

/**
 * Runs the command `$1`, and then writes to descriptor 3 if it left its input unread. `cat` makes that
 * input a real pipe: Node's own is a socket, which a command cannot open as /dev/stdin.
 */
const WATCHED =
  'cat | { sh -c "$1" 3>&-; code=$?; read -r rest; [ -z "$rest" ] || echo unread >&3; exit $code; }';

/** Runs a command through `sh`, or `cmd.exe` on Windows, with the secret on its stdin. */
export function commandDestination(command: string, { env, signal, onOutput }: CommandOptions): Destination {
  const put = async (secret: string): Promise<void> => {
    // An earlier Ctrl-C must not cost the secret. Only one that comes now ends the command.
    const options = {
      env,
      signal: signal.aborted ? undefined : signal,
      stdio: Array<"pipe">(4).fill("pipe"),
    };
    const child =
      process.platform === "win32"
        ? spawn(command, { ...options, shell: true })
        : spawn("/bin/sh", ["-c", WATCHED, "sh", command], options);
    const [stdin, stdout, stderr, watch] = child.stdio;
    let [output, isUnread] = ["", false];
    const collect = (chunk: Buffer): void => {
      if (output.length < MAX_OUTPUT_LENGTH) output += chunk;
    };
    stdout?.on("data", collect);
    stderr?.on("data", collect);
    watch?.on("data", () => {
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
  };
  return { done: "given to --secret-cmd", put };
}
