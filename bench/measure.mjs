import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {{argv: string[], env?: Record<string, string | undefined>, stdin?: string, exit?: number}} Job */
/** @typedef {{ms: number, stdout: string, stderr?: string, peakMb: number, cpuMs?: number}} Run */

/** @param {string} name */
export const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export const scratch = mkdtempSync(join(tmpdir(), "pentestctl-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Nothing is inherited: no real token, no proxy, and no NODE_EXTRA_CA_CERTS, which triples Node's start-up. */
export const ENV = {
  PATH: process.env.PATH,
  HOME: scratch,
  PENTESTCTL_TOKEN: "dummy",
  GH_TOKEN: "dummy",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "0",
  DO_NOT_TRACK: "1",
};

export const NODE = [process.execPath];
export const TOOL = [process.execPath, here("../bin/pentestctl.js")];
export const WATCHED_TOOL = [process.execPath, "--require", here("usage.cjs"), here("../bin/pentestctl.js")];

/** @param {string} program */
export const isInstalled = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

/** @param {Job} job */
export function start({ argv: [program = "", ...args], env, stdin, exit = 0 }) {
  const began = performance.now();
  const child = spawn(program, args, { env: { ...ENV, ...env }, cwd: scratch });
  child.stdin.on("error", () => {}).end(stdin);
  /** @type {[Buffer[], Buffer[]]} */
  const [out, err] = [[], []];
  child.stdout.on("data", (chunk) => out.push(chunk));
  child.stderr.on("data", (chunk) => err.push(chunk));
  const kill = () => child.kill();
  process.on("exit", kill);

  /** @type {Promise<Run>} */
  const done = once(child, "close").then(([code]) => {
    const ms = performance.now() - began;
    process.off("exit", kill);
    const stderr = Buffer.concat(err).toString();
    if ((code ?? exit) !== exit)
      throw new Error(`${[program, ...args].join(" ")} exited with ${code}: ${stderr}`);
    return {
      ms,
      stdout: Buffer.concat(out).toString(),
      stderr,
      cpuMs: Number(stderr.match(/cpu (\d+) peak \d+\n$/)?.[1]) / 1000,
      peakMb: (Number(stderr.match(/peak (\d+)\n$/)?.[1]) * 1024) / 1e6,
    };
  });
  return {
    done,
    kill,
    firstLine: async () => String((await once(child.stdout, "data"))[0]).split("\n")[0] ?? "",
  };
}

/**
 * Starts a server that prints `{url}` first.
 * @param {Job} job
 */
export async function startServer(job) {
  const server = start(job);
  return { ...server, url: String(JSON.parse(await server.firstLine()).url) };
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/**
 * Runs the jobs in turn, round after round, so that a slow spell of the machine hits them all alike.
 * @template {string} Name
 * @param {number} rounds
 * @param {Record<Name, Job | false>} jobs
 * @returns {Promise<Record<Name, Run>>} The median times, the highest peak and the last output; NaN for a job left out.
 */
export async function sideBySide(rounds, jobs) {
  const named = Object.entries(jobs).map(([name, job]) => ({
    name,
    job: /** @type {Job | false} */ (job),
    runs: /** @type {Run[]} */ ([]),
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { job, runs } of named) if (job) runs.push(await start(job).done);
  }
  const summary = named.map(({ name, runs }) => [
    name,
    {
      ms: median(runs.map(({ ms }) => ms)),
      cpuMs: median(runs.map(({ cpuMs = Number.NaN }) => cpuMs)),
      peakMb: Math.max(...runs.map(({ peakMb }) => peakMb)),
      stdout: runs.at(-1)?.stdout ?? "",
    },
  ]);
  return Object.fromEntries(summary);
}

/**
 * Prints one figure, and whether it meets its target.
 * @param {string} what
 * @param {number} value
 * @param {{atMost?: number, atLeast?: number, note?: string}} [target]
 */
export function report(what, value, { atMost, atLeast, note = "" } = {}) {
  const goal = atMost === undefined ? (atLeast === undefined ? "" : `>= ${atLeast}`) : `<= ${atMost}`;
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  const verdict = Number.isNaN(value) ? "not run" : goal && (met ? "met" : "MISSED");
  const figure = Number.isInteger(value) ? String(value) : value.toFixed(2);
  console.log(
    `${what.padEnd(58)} ${figure.padStart(7)}  ${goal.padEnd(8)} ${verdict.padEnd(7)} ${note}`.trimEnd(),
  );
}

/** @param {Run[]} runs */
export const times = (...runs) => `${runs.map(({ ms }) => ms.toFixed(ms < 1000 ? 1 : 0)).join(" / ")} ms`;
