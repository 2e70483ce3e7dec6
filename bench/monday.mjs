import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { ENV, median, report, scratch, sideBySide, start, startServer, TOOL, times } from "./measure.mjs";

/**
 * Two workspaces of 10,000 findings at 50 ms: one in which each is an open vulnerability, and the sandbox's 25 weekly
 * scans of 400, whose titles drift. The details of the second are cached first.
 * @type {(url: string, work: (name: string, env: Record<string, string>, open: number) => Promise<void>) => Promise<void>}
 */
async function inEachWorkspace(url, work) {
  await work("10,000 open", { PENTESTCTL_BASE_URL: `${url}/50/10000` }, 10_000);
  const options = "sandbox start --port 0 --json --releases 25 --findings 400 --latency 50ms".split(" ");
  const sandbox = await startServer({ argv: [...TOOL, ...options] });
  const env = { PENTESTCTL_BASE_URL: sandbox.url, PENTESTCTL_TOKEN: "sbx_admin_token_for_the_sandbox" };
  await start({ argv: [...TOOL, "status", "--concurrency", "32"], env }).done;
  await work("25 scans x 400", env, 400);
  sandbox.kill();
}

/** @param {string} url */
export const status = (url) =>
  inEachWorkspace(url, async (name, env, open) => {
    const { ours, list } = await sideBySide(5, {
      ours: { argv: [...TOOL, "status", "--json"], env },
      list: { argv: [...TOOL, "vulns", "list", "--all", "--json"], env },
    });
    assert.deepEqual([JSON.parse(ours.stdout).open.total, JSON.parse(list.stdout).length], [open, 10_000]);
    report(`status of ${name} / vulns list --all`, ours.ms / list.ms, {
      atMost: 1.5,
      note: times(ours, list),
    });
  });

const KEYS = [
  ..."jjjjjjjjjjGkkg",
  "\r",
  "\x1b[C",
  "\x1b",
  ..."/sql",
  "\x1b",
  " ",
  "\x1b",
  "?",
  "\x1b",
  ..."dano",
  "\x1b",
];

/**
 * One run in a pseudo-terminal of 200 by 50.
 * @type {(env: Record<string, string>, open: number) => Promise<{first: number, whole: number, keys: number[]}>}
 */
async function oneSitting(env, open) {
  const began = performance.now();
  const line = `stty cols 200 rows 50; exec ${TOOL.map((word) => `'${word}'`).join(" ")} triage`;
  const child = spawn("script", ["-qec", line, "/dev/null"], {
    env: { ...ENV, ...env, TERM: "xterm" },
    cwd: scratch,
  });
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  const until = async (/** @type {string} */ text) => {
    while (!screen.includes(text)) await once(child.stdout, "data");
    return performance.now() - began;
  };

  const [first, whole] = [await until("SQL injection"), await until(`${open} open`)];
  const keys = [];
  for (const key of KEYS) {
    // Until the details have come, so that the next output is the answer to this key.
    for (let length = 0; length < screen.length; await delay(400)) length = screen.length;
    const pressed = performance.now();
    child.stdin.write(key);
    const answered = await Promise.race([once(child.stdout, "data"), delay(1000)]);
    if (answered) keys.push(performance.now() - pressed);
  }
  assert.equal(keys.length, KEYS.length);
  child.stdin.write("q");
  await once(child, "close");
  return { first, whole, keys };
}

/** @param {string} url */
export const triage = (url) =>
  inEachWorkspace(url, async (name, env, open) => {
    const runs = [];
    for (let round = 0; round < 3; round++) runs.push(await oneSitting(env, open));
    const keys = runs.flatMap((run) => run.keys);
    report(`triage of ${name}: ms to the first rows`, Math.round(median(runs.map(({ first }) => first))), {
      atMost: 500,
      note: `the whole queue: ${Math.round(median(runs.map(({ whole }) => whole)))} ms`,
    });
    report("  ms to answer a key, at worst", Math.round(Math.max(...keys)), {
      atMost: 30,
      note: `median ${median(keys).toFixed(1)} ms`,
    });
  });
