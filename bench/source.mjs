import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, relative } from "node:path";
import { Readable } from "node:stream";
import { here, report, scratch, sideBySide, start, times, WATCHED_TOOL } from "./measure.mjs";

const FILES = 20_000;
const MIB = 2 ** 20;
const EXPORT_MIB = 1024;

/** Files that come to just under 250 MiB, and zip to just under 50. */
function plantTree(count = FILES) {
  const root = join(scratch, `tree-${count}`);
  for (let n = 0; n < count; n++) {
    const folder = join(root, `package-${n % 200}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, `file-${n}.js`),
      `// ${randomBytes(2150).toString("base64")}\n`.padEnd(13_000, "export {};\n"),
    );
  }
  return root;
}

/** A checkout of 2,000 files of real code: this project's, as often as it takes. */
function plantCheckout() {
  const root = join(scratch, "checkout");
  const files = ["../src", "../test"].flatMap((folder) =>
    readdirSync(here(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.name.endsWith(".ts"))
      .map((entry) => join(entry.parentPath, entry.name)),
  );
  for (let n = 0; n < 2000; n++) {
    const file = files[n % files.length] ?? "";
    cpSync(file, join(root, `copy-${Math.floor(n / files.length)}`, relative(here(".."), file)));
  }
  const settings = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  for (const words of [["init"], ["add", "."], ["commit", "-m", "All"], ["gc"]])
    execFileSync("git", [...settings, ...words], { cwd: root, stdio: "ignore" });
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
    return response.end(JSON.stringify({ ...slot, scan_id: "scan_1", title: "Scan" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  platform.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return platform;
}

export async function source() {
  const platform = await startPlatform();
  const job = (/** @type {string[]} */ ...words) => ({
    argv: [...WATCHED_TOOL, ...words],
    env: { PENTESTCTL_BASE_URL: platform.url },
  });
  const run = (/** @type {string[]} */ ...words) => start(job(...words)).done;
  const scanOf = (/** @type {string} */ root) => job("scans", "start", "--source", root, "--yes");

  const { large, small } = await sideBySide(3, {
    large: scanOf(plantTree()),
    small: scanOf(plantTree(FILES / 10)),
  });
  assert(platform.received > 3 * 45 * MIB);
  report("--source of 20,000 files and 248 MiB: peak MB", large.peakMb, { atMost: 250, note: times(large) });
  const cpu = [large, small].map(({ cpuMs = Number.NaN }) => cpuMs);
  report("--source of 20,000 files / of 2,000: CPU", Number(cpu[0]) / Number(cpu[1]), {
    atMost: 12,
    note: `${cpu.map(Math.round).join(" / ")} ms`,
  });

  const checkout = plantCheckout();
  const archive = ["git", "-C", checkout, "archive", "--format=zip", "-o", join(scratch, "git.zip"), "HEAD"];
  const { ours, git } = await sideBySide(7, { ours: scanOf(checkout), git: { argv: archive } });
  report("--source of 2,000 source files / git archive", ours.ms / git.ms, {
    atMost: 5,
    note: times(ours, git),
  });

  const output = join(scratch, "audit.ndjson");
  const download = await run("audit", "export", "--as", "ndjson", "--output", output);
  assert.equal(statSync(output).size, EXPORT_MIB * MIB);
  report("audit export of 1 GiB: peak MB", download.peakMb, { atMost: 200, note: times(download) });
  platform.close();
}
