// Runs a few typical commands against a server of its own, and saves the bytecode that they needed. That
// loads faster than compiling it again, and faster than the bytecode of the whole program would.
const { once } = require("node:events");
const { chmodSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const { basename, join } = require("node:path");

process.env.NODE_DISABLE_COMPILE_CACHE = "1";
const { cachePath, checksum, dist, load, loaded, use } = require("./load.js");

/** Its own arguments choose the use, as they do for the program. */
const TYPICAL = {
  help: ["--help"],
  tab: ["__complete"],
  run: ["tickets preview id --provider jira --json", "vulns list --format table", "vulns list --jq .[].id"],
}[use];

const ANSWER = {
  mode: "create",
  ticket: {},
  items: [{ id: "id", title: "title" }],
  meta: { total_items: 1 },
};

/** The files of a user who is signed in to `origin`, and works in a project. */
const filesFor = (/** @type {string} */ origin) => ({
  ".pentestctl.json": { provider: "jira", profiles: { own: ["scans:read"] } },
  "config.json": {
    version: 1,
    accounts: {
      default: {
        base_url: origin,
        header_prefix: "X-Service",
        client_instance_id: "id",
        sign_in: { kind: "token", storage: "file" },
      },
    },
  },
  "credentials.json": {
    version: 1,
    entries: { "default/id": JSON.stringify({ version: 1, origin, secret: "none" }) },
  },
});

/** @param {string} folder */
async function runTypicalCommands(folder) {
  const server = createServer((_, response) => response.end(JSON.stringify(ANSWER)));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  for (const [name, content] of Object.entries(filesFor(`http://127.0.0.1:${port}`))) {
    writeFileSync(join(folder, name), JSON.stringify(content));
  }
  process.cwd = () => folder;
  process.env = { PENTESTCTL_CONFIG_DIR: folder, COMP_LINE: "pentestctl scans start --" };
  const { runHere } = /** @type {typeof import("../src/start.ts")} */ (load("cli"));
  for (const line of TYPICAL) {
    if ((await runHere(line.split(" "), "pentestctl")) !== 0) process.exitCode = 1;
  }
}

function save() {
  // A part that has not run still gains from the bytecode of its top level.
  const parts = readdirSync(dist).flatMap((name) => (name.endsWith(".js") ? basename(name, ".js") : []));
  if (use === "run") for (const part of parts) load(part);
  for (const [part, { source, script }] of loaded) {
    if (use !== "run" && part !== "cli") continue;
    const bytecode = script.createCachedData();
    const head = Buffer.alloc(8);
    head.writeDoubleLE(checksum(source, bytecode));
    const draft = `${cachePath(part)}.${process.pid}`;
    try {
      writeFileSync(draft, Buffer.concat([head, bytecode]), { mode: 0o600 });
      // Whatever the umask, it is for all who may run the program, and only its owner may change it.
      chmodSync(draft, 0o644);
      renameSync(draft, cachePath(part));
    } finally {
      rmSync(draft, { force: true });
    }
  }
}

const folder = mkdtempSync(join(tmpdir(), "pentestctl-bytecode-"));
runTypicalCommands(folder)
  .finally(() => rmSync(folder, { recursive: true }))
  .then(save)
  .then(() => process.exit());
