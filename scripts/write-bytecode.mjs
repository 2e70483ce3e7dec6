// Runs one typical command and saves the bytecode that it needed. That loads faster than compiling it
// again, and faster than the bytecode of the whole program would.
import { once } from "node:events";
import { createServer } from "node:http";
import v8 from "node:v8";
import { saveBytecode, start } from "../bin/load.js";

const server = createServer((_, response) => response.end('{"mode": "create", "ticket": {}}'));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

// Bytecode records V8's flags, and is loaded before the program changes any.
v8.setFlagsFromString = () => {};
process.env = { PENTESTCTL_BASE_URL: `127.0.0.1:${port}`, PENTESTCTL_TOKEN: "none" };
process.argv.push("tickets", "preview", "id", "--provider", "jira", "--json");
process.on("exit", saveBytecode);
await start("pentestctl");
