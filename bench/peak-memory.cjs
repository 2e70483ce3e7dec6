// Preloaded into a measured process: reports its peak resident memory, in KiB, as the last line of stderr.
const { existsSync, readFileSync, writeSync } = require("node:fs");

process.on("exit", () => {
  // On Linux, maxRSS starts from the parent's figure; VmHWM is this process's own.
  const own =
    existsSync("/proc/self/status") && readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/)?.[1];
  writeSync(2, `\npeak ${own || process.resourceUsage().maxRSS}\n`);
});
