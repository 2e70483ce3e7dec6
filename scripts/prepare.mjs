// Makes a checkout ready to run: installs the build tools if they are missing, then builds.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const { env } = process;

/**
 * For `npm install -g git+…`, npm links its temporary clone into the prefix and then deletes the clone.
 * An empty folder in place of that link lets the real install go through.
 */
function unlinkTemporaryClone() {
  if (!env.npm_config_global || !env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return;
  const modules = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const installed = join(env.npm_config_global_prefix, modules, "pentestctl");
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || !existsSync(installed) || realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

function installBuildTools() {
  if (!env.npm_execpath) throw new Error("Run this through npm: npm run prepare");
  const flags = [
    "--include=dev",
    "--global=false",
    "--ignore-scripts",
    "--dry-run=false",
    "--no-audit",
    "--no-fund",
  ];
  execFileSync(process.execPath, [env.npm_execpath, "ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
}

// A packed release has no source and is built already.
if (existsSync(join(root, "src"))) {
  unlinkTemporaryClone();
  if (!existsSync(join(root, "node_modules/esbuild"))) installBuildTools();
  await import("./build.mjs");
}
