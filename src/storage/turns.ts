import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { createServer } from "node:net";
import { CliError, Exit, interruption, reasonOf, systemCode } from "../errors.ts";
import { realClock } from "../system.ts";

// How runs on one machine take turns. A turn is held by the kernel, which ends it with the process, however
// that dies. So nothing goes stale, and no folder is needed.

const POLL_MS = 15;
/** Node 20 pads a shorter name with zeros and later versions do not, so only a full one is the same in all. */
const ABSTRACT_NAME_LENGTH = 107;
/** The flag of macOS and the BSDs that takes a lock on opening. Node has no name for it. */
const O_EXLOCK = 0x20;

export type EndTurn = () => void;

export interface TurnOptions {
  signal?: AbortSignal;
  /** Called each time that the turn is found taken, with how long the wait has lasted. It may throw to give up. */
  onWait?(waitedMs: number): void;
}

/** Waits until no other run holds the turn for `subject`, and takes it. */
export async function takeTurn(subject: string, { signal, onWait }: TurnOptions = {}): Promise<EndTurn> {
  const name = `pentestctl-${createHash("sha256").update(subject).digest("hex")}`;
  const started = Date.now();
  for (;;) {
    try {
      return await claim(name);
    } catch (error) {
      if (!/^(EADDRINUSE|EAGAIN)$/.test(systemCode(error) ?? "")) {
        throw new CliError(Exit.failure, "no_turn", `cannot take turns with other runs: ${reasonOf(error)}`);
      }
    }
    onWait?.(Date.now() - started);
    await realClock.sleep(POLL_MS * (1 + Math.random()), signal);
    if (signal?.aborted) throw interruption();
  }
}

async function claim(name: string): Promise<EndTurn> {
  if (process.platform === "win32") return listenAt(`\\\\.\\pipe\\${name}`);
  if (/^(linux|android)$/.test(process.platform))
    return listenAt(`\0${name.padEnd(ABSTRACT_NAME_LENGTH, "-")}`);
  const { O_CREAT, O_NOFOLLOW, O_NONBLOCK } = constants;
  const descriptor = openSync(`/tmp/${name}.lock`, O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_EXLOCK, 0o444);
  return () => closeSync(descriptor);
}

/** Only one process can listen at a name. Nothing is ever read or written there. */
async function listenAt(address: string): Promise<EndTurn> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(address), "listening");
  return () => void server.close();
}
