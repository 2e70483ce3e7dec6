// Runs under the Windows build of Node, which cannot use a Unix pipe. It starts command lines side by side
// through cmd.exe, and writes what they did to a file. Preloaded into the tool, it only mends Wine.
const { exec } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");

// Wine 8 fails a connection after this call.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};

if (require.main === module) {
  const { bin, lines } = JSON.parse(readFileSync("job.json", "utf8"));
  const env = { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(__filename)}` };
  const run = (line) =>
    new Promise((resolve) => {
      const command = `"${process.execPath}" "${bin}" ${line.replaceAll("NODE", process.execPath)}`;
      exec(command, { env }, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }));
    });
  Promise.all(lines.map(run)).then((results) => writeFileSync("results.json", JSON.stringify(results)));
}
