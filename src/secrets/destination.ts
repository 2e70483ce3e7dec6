import { spawn } from "node:child_process";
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

export interface CommandOptions {
  env: Env;
  signal: AbortSignal;
  /** Gets what the command printed, with the secret masked. */
  onOutput(text: string): void;
}

/** Runs a command through `sh`, or `cmd.exe` on Windows, with the secret on its stdin. */
export function commandDestination(command: string, { env, signal, onOutput }: CommandOptions): Destination {
  const put = (secret: string): Promise<void> =>
    new Promise((resolve, reject) => {
      // An earlier Ctrl-C must not cost the secret. Only one that comes now ends the command.
      const child = spawn(command, { shell: true, env, signal: signal.aborted ? undefined : signal });
      let output = "";
      const collect = (chunk: Buffer): void => {
        if (output.length < 65_536) output += chunk;
      };
      child.stdout.on("data", collect);
      child.stderr.on("data", collect);
      child.stdin.on("error", () => {}).end(secret);
      child.on("error", (error) =>
        reject(signal.aborted ? new Error("--secret-cmd was interrupted") : error),
      );
      child.on("exit", (code, killedBy) => {
        // A helper that the command leaves running, such as a clipboard's, may hold its pipes open for good.
        const timer = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), 200);
        child.on("close", () => {
          clearTimeout(timer);
          if (output.trim()) onOutput(output.trimEnd().replaceAll(secret, "********"));
          if (code === 0) resolve();
          else
            reject(
              new Error(`--secret-cmd ${killedBy ? `was ended by ${killedBy}` : `exited with ${code}`}`),
            );
        });
      });
    });
  return { done: "given to --secret-cmd", put };
}
