import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, constants, openSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { CliError, Exit, interruption, reasonOf, systemCode } from "../errors.ts";
import { realClock } from "../system.ts";

// Locks between the runs on one machine. The kernel holds each, and releases it when its process ends, even by a
// kill. A lock that was only a file's presence would go stale. The price: containers that share only a volume do
// not see each other's locks, and another user of the machine could hold one.

const POLL_MS = 15;
/** Node 20 pads a shorter name with zeros and later versions do not, so only a full one is the same in all. */
const ABSTRACT_NAME_LENGTH = 107;
/** The flags that lock a file on opening it, of libuv on Windows and of macOS and the BSDs. Node has no name for them. */
const O_EXLOCK = process.platform === "win32" ? 0x1000_0000 : 0x20;

export type Unlock = () => void;

export interface LockOptions {
  signal?: AbortSignal;
  /** Called each time that another run is found to hold the lock, with how long the wait has lasted. It may throw to give up. */
  onWait?(waitedMs: number): void;
}

/** Waits until no other run holds the lock for `subject`, and takes it. An absolute path stands for its file. */
export async function lock(subject: string, { signal, onWait }: LockOptions = {}): Promise<Unlock> {
  const started = Date.now();
  for (;;) {
    const unlock = await tryLock(subject);
    if (unlock) return unlock;
    onWait?.(Date.now() - started);
    await realClock.sleep(POLL_MS * (1 + Math.random()), signal);
    if (signal?.aborted) throw interruption();
  }
}

/** Takes the lock for `subject`, unless another run holds it. */
export async function tryLock(subject: string): Promise<Unlock | undefined> {
  const plain = isAbsolute(subject) ? canonicalPath(subject) : subject;
  const name = `pentestctl-${createHash("sha256").update(plain).digest("hex")}`;
  try {
    return /^(linux|android)$/.test(process.platform) ? await listenAt(name) : lockFile(name);
  } catch (error) {
    if (/^(EADDRINUSE|EAGAIN|EBUSY)$/.test(systemCode(error) ?? "")) return undefined;
    throw new CliError(Exit.failure, "no_turn", `cannot take a lock against other runs: ${reasonOf(error)}`);
  }
}

/** The same for every path to a file, which need not exist yet. */
function canonicalPath(path: string): string {
  let real = path;
  try {
    // Only the native call sees through Windows' short names and substituted drives.
    real = join(realpathSync.native(dirname(path)), basename(path));
  } catch {
    // Whoever writes there will say what is wrong with the folder.
  }
  // Their usual disks ignore case, and on any other the price is a needless wait.
  return /^(win32|darwin)$/.test(process.platform) ? real.toLowerCase() : real;
}

/** Only one process can listen at a name. Nothing is ever read or written there. */
async function listenAt(name: string): Promise<Unlock> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(`\0${name.padEnd(ABSTRACT_NAME_LENGTH, "-")}`), "listening");
  return () => void server.close();
}

/** The file stays, empty and harmless: removing it would let two runs lock two files of one name. */
function lockFile(name: string): Unlock {
  const { O_CREAT, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = constants;
  // On macOS, each kind of session has its own TMPDIR.
  const path = join(process.platform === "win32" ? tmpdir() : "/tmp", `${name}.lock`);
  const descriptor = openSync(path, O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_EXLOCK, 0o644);
  return () => closeSync(descriptor);
}
