// Builds dist/: the program, and one more file for each part that most runs never load.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeBytecode } from "../bin/renew-bytecode.js";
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
  diff: "diff",
  encodings: "@exodus/bytes/encoding-lite.js",
  fflate: "fflate",
  ignore: "ignore",
  jq: "jq-wasm",
  "json-stream": "@streamparser/json",
  jsonc: "jsonc-parser/lib/esm/main.js",
  "markdown-it": "markdown-it",
  mcp: "./src/commands/mcp/server.ts",
  open: "open",
  ora: "ora",
  prompts: "@inquirer/prompts",
  sandbox: "./src/sandbox/server.ts",
  secretlint: "@secretlint/secretlint-rule-preset-recommend",
  "shell-quote": "shell-quote",
  "string-width": "string-width",
  table: "cli-table3",
  undici: "undici",
  which: "which",
  "wrap-ansi": "fast-wrap-ansi",
  xml: "fast-xml-builder",
  yaml: "yaml",
  yauzl: "yauzl",
  yazl: "yazl",
};

/** @type {import("esbuild").Plugin} */
const linkParts = {
  name: "link-parts",
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ path, importer, resolveDir }) => {
      if (!importer.startsWith(join(root, "src"))) return;
      /** @param {string} module */
      const isImported = (module) => module === path || join(root, module) === join(resolveDir, path);
      const part = Object.entries(PARTS).find(([, module]) => isImported(module))?.[0];
      return part ? { path: `./${part}.js`, external: true } : undefined;
    });
  },
};

/**
 * Most runs call only a few of the Node modules that the source imports, so `bin/load.js` loads each on first use.
 * @type {import("esbuild").Plugin}
 */
const deferBuiltins = {
  name: "defer-builtins",
  setup({ onResolve }) {
    onResolve({ filter: /^node:/ }, ({ path, importer, kind }) =>
      kind === "import-statement" &&
      importer.startsWith(join(root, "src")) &&
      !importer.endsWith("keychain-helper.ts")
        ? { path: `later:${path}`, external: true }
        : undefined,
    );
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
async function bundle(...plugins) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      cli: "./src/start.ts",
      "keychain-helper": "./src/auth/keychain-helper.ts",
      ...PARTS,
      // Its CommonJS build, since the other needs `import.meta.url`.
      jq: createRequire(import.meta.url).resolve("jq-wasm"),
    },
    outdir: dist,
    write: false,
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    format: "cjs",
    supported: { "dynamic-import": false },
    // `open` then uses the system's xdg-open, as its own copy is not bundled.
    define: { "import.meta.url": '""' },
    external: ["keytar", "jq-wasm/jq.wasm"],
    plugins: [linkParts, deferBuiltins, ...plugins],
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
  });
  for (const { path, text } of outputFiles) {
    // Node runs the helper itself. The rest are functions, which `bin/load.js` calls.
    if (path.endsWith("keychain-helper.js")) writeFileSync(path.replace(/js$/, "cjs"), text);
    else
      writeFileSync(
        path,
        `(function (module, exports, require, __dirname) {${path.endsWith("cli.js") ? inAscii(text) : text}\n})`,
      );
  }
  return metafile;
}

/**
 * esbuild escapes all but regular expressions, and one such character makes V8 read the whole file as UTF-16.
 * @param {string} code
 */
const inAscii = (code) =>
  code.replace(/[\u0080-\uFFFF]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
// The first bundle is only there to say what its commands are.
await bundle();
const schema = execFileSync(process.execPath, [join(root, "bin/pentestctl.js"), "schema"], {
  env: { ...process.env, NODE_DISABLE_COMPILE_CACHE: "1" },
  maxBuffer: 2 ** 26,
});
const metafile = await bundle(withSummaries(JSON.parse(schema.toString())));
writeFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(root, metafile));

// Without bytecode the program is only slower to start, so a failure here does not fail the build.
if (!writeBytecode()) console.error("warning: no bytecode was cached");
