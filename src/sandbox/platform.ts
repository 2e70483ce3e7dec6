import { randomBytes } from "node:crypto";
import type { DeviceRequest, Quirk, SandboxOptions, Token, Workspace } from "./model.ts";

export const USER_EMAIL = "you@sandbox.example";
export const DAY_MS = 86_400_000;

/** All of a sandbox's state, in memory. */
export class Platform {
  /** Known once the server listens. */
  url = "";
  readonly workspaces: Workspace[] = [];
  readonly tokens: Token[] = [];
  readonly deviceRequests = new Map<string, DeviceRequest>();
  readonly stopped = new AbortController();
  readonly #counters = new Map<string, number>();
  readonly #timers = new Set<() => void>();

  constructor(readonly options: SandboxOptions) {}

  get headerPrefix(): string {
    return this.options.headerPrefix ?? "X-Service";
  }

  has(quirk: Quirk): boolean {
    return this.options.quirks?.includes(quirk) ?? false;
  }

  /** For a quirk that strikes only the first time, for each subject. */
  strikesOnce(quirk: Quirk, subject = ""): boolean {
    return this.has(quirk) && this.count(`${quirk} ${subject}`) === 1;
  }

  now(): number {
    return this.options.clock.now();
  }

  iso(offsetMs = 0): string {
    return new Date(this.now() + offsetMs).toISOString();
  }

  inDays(days: number): string {
    return this.iso(days * DAY_MS);
  }

  daysAgo(days: number): string {
    return this.inDays(-days);
  }

  count(what: string): number {
    const next = (this.#counters.get(what) ?? 0) + 1;
    this.#counters.set(what, next);
    return next;
  }

  /** Ids look random, and are the same in every sandbox, so that examples and scripts can name them. */
  id(prefix: string): string {
    const scrambled = Math.imul(this.count(prefix) + prefix.length * 1000, 0x9e3779b1) >>> 0;
    return `${prefix}_${scrambled.toString(16).padStart(8, "0")}`;
  }

  secret(prefix: string): string {
    return `${prefix}_${randomBytes(24).toString("hex")}`;
  }

  /** Background work, at the sandbox's speed. It never runs once the sandbox has stopped. */
  later(ms: number, work: () => void): number {
    const delay = ms / (this.options.speed ?? 1);
    this.#after(delay, work);
    return delay;
  }

  /** Background work at a fixed time, whatever the speed. A long timer may fire early, and is then set again. */
  at(time: number, work: () => void): void {
    this.#after(time - this.now(), () => (this.now() < time ? this.at(time, work) : work()));
  }

  #after(delay: number, work: () => void): void {
    if (this.stopped.signal.aborted) return;
    const cancel = this.options.clock.after(delay, () => {
      this.#timers.delete(cancel);
      work();
    });
    this.#timers.add(cancel);
  }

  stop(): void {
    this.stopped.abort();
    for (const cancel of this.#timers) cancel();
  }
}
