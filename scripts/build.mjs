// Builds dist/: the program, and one more file for each part that most runs never load.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { thirdPartyNotices } from "./notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

/**
 * File in dist/ → the module in it. The program reaches these only through `import()`, or from a module
 * that is itself loaded that way.
 * @type {Record<string, string>}
 */
const PARTS = {
  chalk: "chalk",
  conf: "conf",
  croner: "croner",
  "cross-spawn": "cross-spawn",
  "csv-parse": "csv-parse/sync",
  "csv-stringify": "csv-stringify/sync",
  ignore: "ignore",
  "json-stream": "@streamparser/json",
  open: "open",
  ora: "ora",
  prompts: "@inquirer/prompts",
  sandbox: "./src/sandbox/server.ts",
  "shell-quote": "shell-quote",
  "string-width": "string-width",
  table: "cli-table3",
  "undici-pool": "undici/lib/dispatcher/pool.js",
  undici: "undici",
  which: "which",
  xml: "fast-xml-builder",
  yaml: "yaml",
  yauzl: "yauzl",
  yazl: "yazl",
};

/** @type {import("esbuild").Plugin} */
const linkParts = {
  name: "link-parts",
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ path, importer }) => {
      if (!importer.startsWith(join(root, "src"))) return;
      const module = path.replace(/^(\.\.\/)+/, "./src/");
      const part = Object.keys(PARTS).find((name) => PARTS[name] === module);
      return part ? { path: `./${part}.js`, external: true } : undefined;
    });
  },
};

/**
 * Imports that would load a dozen of Node's modules for features that we never use: commander's external
 * subcommands, and undici's HTTP/2 and FormData bodies. Calling into one is an error.
 * @type {[importer: RegExp, path: RegExp][]}
 */
const UNUSED = [
  [/commander.lib.command\.js$/, /^node:child_process$/],
  [/undici.lib.dispatcher.client\.js$/, /client-h2\.js$/],
  [/undici.lib.dispatcher.client-h1\.js$/, /web\/fetch\/body\.js$/],
];

/** @type {import("esbuild").Plugin} */
const dropUnused = {
  name: "drop-unused",
  setup({ onResolve, onLoad }) {
    for (const [from, filter] of UNUSED) {
      onResolve({ filter }, ({ path, importer }) =>
        from.test(importer) ? { path, namespace: "unused" } : undefined,
      );
    }
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

/**
 * Fills in `src/cli/built-summaries.ts`.
 * @param {{name: string, summary: string}[]} commands
 * @returns {import("esbuild").Plugin}
 */
const withSummaries = (commands) => ({
  name: "with-summaries",
  setup({ onLoad }) {
    const contents = JSON.stringify(Object.fromEntries(commands.map(({ name, summary }) => [name, summary])));
    onLoad({ filter: /built-summaries\.ts$/ }, () => ({ contents: `export default ${contents};` }));
  },
});

/** @param {import("esbuild").Plugin[]} plugins */
const bundle = (...plugins) =>
  build({
    absWorkingDir: root,
    entryPoints: { cli: "./src/start.ts", "keychain-helper": "./src/auth/keychain-helper.ts", ...PARTS },
    outdir: dist,
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    format: "cjs",
    supported: { "dynamic-import": false },
    // `open` then uses the system's xdg-open, as its own copy is not bundled.
    define: { "import.meta.url": '""' },
    external: ["keytar", "jq-wasm"],
    plugins: [linkParts, dropUnused, ...plugins],
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
  });

rmSync(dist, { recursive: true, force: true });
// The first bundle is only there to say what its commands are.
await bundle();
const schema = execFileSync(process.execPath, [join(root, "bin/pentestctl.js"), "schema"], {
  maxBuffer: 2 ** 26,
});
const { metafile } = await bundle(withSummaries(JSON.parse(schema.toString())));
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(root, metafile));

// esbuild escapes all but regular expressions, and one such character makes V8 read the whole file as UTF-16.
const program = join(dist, "cli.js");
const escaped = (/** @type {string} */ char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync(program, readFileSync(program, "utf8").replace(/[\u0080-\uFFFF]/g, escaped));

// Without bytecode the program is only slower to start, so a failure here does not fail the build.
const warmUp = spawnSync(process.execPath, [join(root, "scripts/write-bytecode.mjs")], {
  stdio: "ignore",
  timeout: 60_000,
});
if (warmUp.status !== 0) console.error("warning: no bytecode was cached");
