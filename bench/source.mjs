import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { report, scratch, start, times, WATCHED_TOOL } from "./measure.mjs";

const FILES = 20_000;
const MIB = 2 ** 20;
const EXPORT_MIB = 1024;

/** Files that come to just under 250 MiB, and zip to just under 50. */
function plantTree() {
  const root = join(scratch, "tree");
  for (let n = 0; n < FILES; n++) {
    const folder = join(root, `package-${n % 200}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, `file-${n}.js`),
      `// ${randomBytes(2150).toString("base64")}\n`.padEnd(13_000, "export {};\n"),
    );
  }
  return root;
}

/** A platform that is its own storage, and has a very long audit log. */
async function startPlatform() {
  const platform = { url: "", received: 0, close: () => server.close() };
  const lines = Buffer.from('{"id":1,"action":"scan.failed"}\n'.repeat(MIB / 32));
  const server = createServer(async (request, response) => {
    for await (const chunk of request) if (request.method === "PUT") platform.received += chunk.length;
    if (request.url?.includes("/audit")) return Readable.from(Array(EXPORT_MIB).fill(lines)).pipe(response);
    const slot = { upload_id: "upload_1", signed_url: `${platform.url}/storage`, token: "upload-token" };
    return response.end(JSON.stringify({ ...slot, scan_id: "scan_1" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  platform.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return platform;
}

export async function source() {
  const platform = await startPlatform();
  const run = (/** @type {string[]} */ ...words) =>
    start({ argv: [...WATCHED_TOOL, ...words], env: { PENTESTCTL_BASE_URL: platform.url } }).done;

  const upload = await run("scans", "start", "--source", plantTree(), "--yes");
  assert(platform.received > 45 * MIB);
  const note = `${times(upload)}, ${(platform.received / MIB).toFixed(1)} MiB zipped`;
  report("--source of 20,000 files and 248 MiB: peak MB", upload.peakMb, { atMost: 200, note });

  const output = join(scratch, "audit.ndjson");
  const download = await run("audit", "export", "--as", "ndjson", "--output", output);
  assert.equal(statSync(output).size, EXPORT_MIB * MIB);
  report("audit export of 1 GiB: peak MB", download.peakMb, { atMost: 200, note: times(download) });
  platform.close();
}
