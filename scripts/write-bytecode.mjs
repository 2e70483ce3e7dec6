// Runs one typical command, in a project, and saves the bytecode that it needed. That loads faster than compiling it
// again, and faster than the bytecode of the whole program would.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import v8 from "node:v8";
import { saveBytecode, start } from "../bin/load.js";

const server = createServer((_, response) => response.end('{"mode": "create", "ticket": {}}'));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const project = mkdtempSync(join(tmpdir(), "pentestctl-build-"));
writeFileSync(join(project, ".pentestctl.json"), '{"provider": "jira", "profiles": {"a": ["scans:read"]}}');
process.cwd = () => project;
process.on("exit", () => rmSync(project, { recursive: true }));

// Bytecode records V8's flags, and is loaded before the program changes any.
v8.setFlagsFromString = () => {};
process.env = { PENTESTCTL_BASE_URL: `127.0.0.1:${port}`, PENTESTCTL_TOKEN: "none" };
process.argv.push("tickets", "preview", "id", "--provider", "jira", "--json");
process.on("exit", saveBytecode);
await start("pentestctl");
