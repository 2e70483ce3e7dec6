// Preloaded into a measured process: ends stderr with its CPU time in µs, and its peak resident memory in KiB.
const { existsSync, readFileSync, writeSync } = require("node:fs");

process.on("exit", () => {
  // On Linux, maxRSS starts from the parent's figure; VmHWM is this process's own.
  const own =
    existsSync("/proc/self/status") && readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/)?.[1];
  const { user, system } = process.cpuUsage();
  writeSync(2, `\ncpu ${user + system} peak ${own || process.resourceUsage().maxRSS}\n`);
});
