import assert from "node:assert/strict";
import { report, sideBySide, start, startServer, TOOL, times, WATCHED_TOOL } from "./measure.mjs";

/** @param {string} url */
export async function diff(url) {
  /** @param {string} base */
  const jobs = (base) => {
    const json = ["--json", "--base-url", `${url}/${base}`];
    const list = (/** @type {string} */ scan) => ({
      argv: [...TOOL, "vulns", "list", "--all", "--scan", scan, ...json],
    });
    return {
      ours: { argv: [...WATCHED_TOOL, "scans", "diff", "earlier", "later", ...json] },
      earlier: list("earlier"),
      later: list("later"),
    };
  };

  for (const latency of [0, 50]) {
    const { ours, earlier, later } = await sideBySide(7, jobs(`${latency}/10000`));
    const sizes = Object.values(JSON.parse(ours.stdout)).map((findings) => findings.length);
    assert.deepEqual(sizes, [500, 9500, 500]);
    report(`diff of 2 x 10,000 at ${latency} ms / reading both`, ours.ms / (earlier.ms + later.ms), {
      atMost: 1.3,
      note: `${times(ours)} / ${Math.round(earlier.ms + later.ms)} ms`,
    });
    report("  peak memory, MB", Math.round(ours.peakMb), { atMost: 300 });
  }

  const { small, large } = await sideBySide(3, { small: jobs("0/10000").ours, large: jobs("0/100000").ours });
  report("diff of 2 x 100,000 / of 2 x 10,000", large.ms / small.ms, {
    atMost: 12,
    note: times(large, small),
  });
  report("  peak memory, MB", Math.round(large.peakMb));
}

/** Counts requests against the sandbox, whose scans recur, drift and change. */
export async function repeats() {
  const sandbox = ["sandbox", "start", "--port", "0", "--json", "--releases", "4", "--findings", "1000"];
  const server = await startServer({ argv: [...TOOL, ...sandbox] });
  const env = { PENTESTCTL_BASE_URL: server.url, PENTESTCTL_TOKEN: "sbx_admin_token_for_the_sandbox" };
  /** @param {string} line */
  const run = async (line) => {
    const { stdout, stderr = "" } = await start({
      argv: [...TOOL, ...line.split(" "), "--json", "--debug"],
      env,
    }).done;
    const count = (/** @type {RegExp} */ path) => new Set(stderr.match(path)).size;
    return {
      json: JSON.parse(stdout),
      details: count(/vulnerabilities\/\w+(?![\w/])/g),
      previews: count(/\w+\/preview/g),
    };
  };

  const { json, details } = await run("scans diff latest");
  const reworded = json.new.filter((/** @type {object} */ finding) => "probably_repeats" in finding).length;
  report("diff of 2 x 1,000: details read / findings reworded", details / reworded, {
    atMost: 2,
    note: `${details} / ${reworded}, one for each side`,
  });
  const plan = await run(
    "tickets preview --scan latest --severity critical --provider jira --skip-repeats --match loose",
  );
  report("--skip-repeats in 4 scans: previews / findings selected", plan.previews / plan.json.length, {
    atMost: 4,
    note: `${plan.previews} / ${plan.json.length}, of 4,000 findings`,
  });
  server.kill();
}
