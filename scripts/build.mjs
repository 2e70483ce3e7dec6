// Builds dist/: the program, and one more file for each part that most runs never load.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

/**
 * File in dist/ → the module in it. The program reaches these only through `import()`, or from a module
 * that is itself loaded that way.
 * @type {Record<string, string>}
 */
const PARTS = {
  conf: "conf",
  "csv-parse": "csv-parse/sync",
  "csv-stringify": "csv-stringify/sync",
  lockfile: "proper-lockfile",
  open: "open",
  ora: "ora",
  prompts: "@inquirer/prompts",
  sandbox: "./src/sandbox/server.ts",
  table: "cli-table3",
  "undici-pool": "undici/lib/dispatcher/pool.js",
  undici: "undici",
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
    // undici needs its fetch implementation only for FormData bodies, which we never send.
    onResolve({ filter: /web\/fetch\/body\.js$/ }, ({ path, importer }) =>
      /client-h[12]\.js$/.test(importer) ? { path, external: true } : undefined,
    );
  },
};

/**
 * The licences of the bundled packages travel with their code.
 * @param {string[]} inputs
 */
function licences(inputs) {
  const folders = inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  return [...new Set(folders)].sort().flatMap((folder) =>
    readdirSync(join(root, folder))
      .filter((file) => /^licen[cs]e/i.test(file))
      .map((file) => `${folder.split("node_modules/").pop()}\n\n${readFileSync(join(root, folder, file))}`),
  );
}

rmSync(dist, { recursive: true, force: true });
const { metafile } = await build({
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
  plugins: [linkParts],
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});
writeFileSync(join(dist, "LICENSES.txt"), licences(Object.keys(metafile.inputs)).join("\n\n----\n\n"));
