import assert from "node:assert/strict";
import { isInstalled, NODE, report, sideBySide, TOOL, times, WATCHED_TOOL } from "./measure.mjs";

/** @param {string} text */
const countLines = (text) => text.split("\n").length - 1;

/** @param {string} url */
export async function previews(url) {
  const FLOOR_MS = (1000 / 8) * 50;
  const stdin = Array.from({ length: 1000 }, (_, index) => `vuln_${index}\n`).join("");
  const connections = async () => Number(await (await fetch(`${url}/connections`)).text());
  const job = {
    argv: [...TOOL, "tickets", "preview", "-", "--provider", "jira", "--json", "--base-url", `${url}/50/0`],
    stdin,
  };

  await connections();
  const { ours } = await sideBySide(3, { ours: job });
  const used = (await connections()) / 3;
  // One round is enough for a run of a minute.
  const { gh } = await sideBySide(1, {
    gh: isInstalled("gh") && {
      argv: [
        "xargs",
        "-P8",
        "-I{}",
        "gh",
        "api",
        `${url}/50/0/api/v1/vulnerabilities/{}/preview?provider=jira`,
      ],
      stdin,
    },
  });
  assert.equal(JSON.parse(ours.stdout).length, 1000);
  report("1,000 previews at 50 ms / the 6.25 s floor", ours.ms / FLOOR_MS, {
    atMost: 1.15,
    note: times(ours),
  });
  report("  connections", used, { atMost: 8 });
  report("  xargs -P8 gh api / the same floor", gh.ms / FLOOR_MS, { note: times(gh) });
}

/** @param {string} url */
export async function lists(url) {
  const list = ["vulns", "list", "--all", "--base-url"];
  const inTurn = `(async () => { for (let page = 1; page <= 100; page++) await (await fetch("${url}/50/10000/api/v1/vulnerabilities?limit=100&page=" + page)).json(); })()`;
  const { ours, baseline } = await sideBySide(3, {
    ours: { argv: [...TOOL, ...list, `${url}/50/10000`] },
    baseline: { argv: [...NODE, "-e", inTurn] },
  });
  assert.equal(countLines(ours.stdout), 10_000);
  report("10,000 findings at 50 ms: pages in turn / vulns list", baseline.ms / ours.ms, {
    atLeast: 3,
    note: times(baseline, ours),
  });

  const { small, large } = await sideBySide(5, {
    small: { argv: [...WATCHED_TOOL, ...list, `${url}/0/10000`, "--format", "ndjson"] },
    large: { argv: [...WATCHED_TOOL, ...list, `${url}/0/100000`, "--format", "ndjson"] },
  });
  assert.equal(countLines(large.stdout), 100_000);
  report("NDJSON of 100,000 findings / of 10,000", large.ms / small.ms, {
    atMost: 12,
    note: times(large, small),
  });
  report("  peak memory, MB", Math.round(large.peakMb), { atMost: 150 });
}
