import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { report, start, TOOL, WATCHED_TOOL } from "./measure.mjs";

const TITLES = [
  "SQL injection in the invoice search",
  "Stored cross-site scripting in a profile's name",
  "Any customer can read another's orders",
  "The password reset does not expire",
  "Server-side request forgery in the PDF export",
];

/**
 * Ids, times and endpoints all differ, as they would in a real list, which decides how well it compresses.
 * @param {number} number
 */
function finding(number) {
  const hash = createHash("sha256").update(`${number}`).digest();
  const uuid = (/** @type {Buffer} */ bytes) =>
    bytes.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return {
    id: uuid(hash),
    scan_id: uuid(
      createHash("sha256")
        .update(`scan ${number >> 5}`)
        .digest(),
    ),
    display_number: number,
    title: TITLES[hash.readUInt8(16) % TITLES.length],
    severity: ["critical", "high", "medium", "low"][hash.readUInt8(17) % 4],
    status: "open",
    target: "shop.acme.example",
    method: "GET",
    endpoint: `/v2/${hash.toString("hex", 18, 21)}`,
    cvss: (hash.readUInt8(21) % 100) / 10,
    cve: null,
    finding_type: "live_pentest",
    created_at: new Date(Date.UTC(2026, 0) + hash.readUInt32LE(22)).toISOString(),
  };
}

/** @param {import("node:http").RequestListener} answer */
async function serve(answer) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    server,
    url: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
  };
}

export async function compression() {
  const received = async (/** @type {boolean} */ canCompress) => {
    const { server, url } = await serve(({ url = "", headers }, response) => {
      const first = (Number(url.match(/page=(\d+)/)?.[1]) - 1) * 100;
      const items = Array.from({ length: 100 }, (_, index) => finding(first + index + 1));
      const body = JSON.stringify({ items, meta: { total_items: 10_000 } });
      if (!canCompress || !headers["accept-encoding"]?.includes("gzip")) return void response.end(body);
      // nginx's default, which is the weakest.
      response.setHeader("content-encoding", "gzip").end(gzipSync(body, { level: 1 }));
    });
    /** @type {import("node:net").Socket[]} */
    const sockets = [];
    server.on("connection", (socket) => sockets.push(socket));
    const { stdout } = await start({ argv: [...TOOL, "vulns", "list", "--all", "--json", "--base-url", url] })
      .done;
    assert.equal(JSON.parse(stdout).length, 10_000);
    return sockets.reduce((sum, { bytesWritten }) => sum + bytesWritten, 0);
  };
  const [compressed, plain] = [await received(true), await received(false)];
  report("bytes of 10,000 findings, compressed / plain", compressed / plain, {
    atMost: 0.25,
    note: `${Math.round(compressed / 1000)} / ${Math.round(plain / 1000)} kB`,
  });
}

export async function endless() {
  const blanks = Buffer.alloc(2 ** 16, " ");
  const { url } = await serve((_, response) => {
    const pour = (/** @type {unknown} */ error) => void (error || response.write(blanks, pour));
    pour(undefined);
  });
  for (const count of [1, 16, 64]) {
    const ids = Array.from({ length: count }, (_, index) => `vuln_${index}`);
    const line = ["tickets", "preview", ...ids, "--provider", "jira", "--json", "--concurrency", `${count}`];
    const { stdout, peakMb } = await start({ argv: [...WATCHED_TOOL, ...line, "--base-url", url], exit: 1 })
      .done;
    assert.equal(stdout.match(/response_too_large/g)?.length, count);
    report(`${count} endless answers at once: peak memory, MB`, Math.round(peakMb));
  }
}
