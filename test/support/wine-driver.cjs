// Runs under the Windows build of Node, which cannot use a Unix pipe. It starts command lines side by side
// through cmd.exe, and writes to a file what they did and what the Credential Manager then holds.
const { exec } = require("node:child_process");
const { readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const { bin, lines } = JSON.parse(readFileSync("job.json", "utf8"));
const env = {
  ...process.env,
  // Or bytecode for Windows would be written into the checkout.
  NODE_DISABLE_COMPILE_CACHE: "1",
  NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, "wine-mends.cjs"))}`,
};

const run = (line) =>
  new Promise((resolve) => {
    const command = `"${process.execPath}" "${bin}" ${line.replaceAll("NODE", process.execPath)}`;
    exec(command, { env }, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }));
  });

Promise.all(lines.map(run)).then(async (results) => {
  const credentials = await require("keytar").findCredentials("pentestctl");
  writeFileSync("results.json", JSON.stringify({ results, credentials }));
});
