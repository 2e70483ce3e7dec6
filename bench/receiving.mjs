import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { here, median, NODE, report, scratch, startServer, WATCHED_TOOL } from "./measure.mjs";

const SECRET = "whsec_bench";
const DELIVERIES = 50_000;
const CONNECTIONS = 32;
const ROUNDS = 7;

const LISTEN = {
  argv: [...WATCHED_TOOL, "webhooks", "listen", "--port", "0", "--json", "--secret-file", "secret"],
};
const BARE = { argv: [...NODE, here("bare-receiver.mjs")], env: { PENTESTCTL_WEBHOOK_SECRET: SECRET } };

/** A whole request, signed in advance so that the sender is not what is measured. */
function signedRequest() {
  const [id, timestamp] = [randomUUID(), new Date().toISOString()];
  const data = {
    scan_id: randomUUID(),
    organization_id: "org_1",
    status: "completed",
    previous_status: "running",
    title: "Nightly pentest",
    schedule_id: null,
    updated_at: timestamp,
  };
  const body = JSON.stringify({ id, event: "scan.completed", created_at: timestamp, data });
  const signature = createHmac("sha256", SECRET).update(`${timestamp}.${body}`).digest("hex");
  const headers = `X-Service-Event: scan.completed\r\nX-Service-Delivery: ${id}\r\nX-Service-Timestamp: ${timestamp}\r\nX-Service-Signature: ${signature}`;
  return Buffer.from(
    `POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
  );
}

/** @param {string} url */
const connectTo = (url) => connect(Number(new URL(url).port), "127.0.0.1").setNoDelay();

/**
 * Sends each request when its connection's last one was answered, and returns the rate a second.
 * @param {string} url
 * @param {Buffer[]} requests
 */
async function sendAll(url, requests) {
  let next = 0;
  const began = performance.now();
  const sender = () =>
    new Promise((resolve, reject) => {
      const socket = connectTo(url).on("error", reject).on("close", resolve);
      const send = () => (next < requests.length ? socket.write(requests[next++] ?? "") : socket.end());
      socket
        .on("connect", send)
        .on("data", (answer) => (answer.includes("HTTP/1.1 200") ? send() : reject(new Error(`${answer}`))));
    });
  await Promise.all(Array.from({ length: CONNECTIONS }, sender));
  return requests.length / ((performance.now() - began) / 1000);
}

export async function listen() {
  writeFileSync(join(scratch, "secret"), SECRET);
  /** @type {{ours: number[], bare: number[], peaks: number[]}} */
  const { ours, bare, peaks } = { ours: [], bare: [], peaks: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const requests = Array.from({ length: DELIVERIES }, signedRequest);
    for (const job of [BARE, LISTEN]) {
      const server = await startServer(job);
      (job === BARE ? bare : ours).push(await sendAll(server.url, requests));
      server.kill();
      const { stdout, peakMb } = await server.done;
      if (job === BARE) continue;
      const ids = stdout
        .trimEnd()
        .split("\n")
        .slice(1)
        .map((line) => JSON.parse(line).id);
      assert.deepEqual(
        [ids.length, new Set(ids).size],
        [DELIVERIES, DELIVERIES],
        "a delivery was lost or doubled",
      );
      peaks.push(peakMb);
    }
  }
  const note = `${Math.round(median(ours))} / ${Math.round(median(bare))} a second; none lost or doubled`;
  report("listen, 50,000 deliveries: its rate / a bare server's", median(ours) / median(bare), {
    atLeast: 0.7,
    note,
  });
  report("  peak memory, MB", Math.round(Math.max(...peaks)), { atMost: 150 });
}

/** Memory is bounded if four times the senders do not need more of it. */
export async function flood() {
  for (const senders of [1000, 4000]) {
    report(`listen, ${senders} oversized or endless bodies: peak, MB`, await peakUnderFlood(senders));
  }
}

/**
 * 200 senders at a time pour a body until they are cut off.
 * @param {number} senders
 */
async function peakUnderFlood(senders) {
  writeFileSync(join(scratch, "secret"), SECRET);
  const server = await startServer(LISTEN);
  const chunk = Buffer.from(`10000\r\n${"x".repeat(0x10000)}\r\n`);
  /** @param {number} index */
  const pour = (index) =>
    new Promise((resolve) => {
      const socket = connectTo(server.url)
        .on("error", () => {})
        .on("close", resolve)
        .resume();
      socket.write(
        `POST / HTTP/1.1\r\nHost: localhost\r\n${index % 2 ? "Transfer-Encoding: chunked" : "Content-Length: 9999999999"}\r\n\r\n`,
      );
      const more = () => void socket.write(chunk, (error) => error || setImmediate(more));
      more();
    });
  for (let wave = 0; wave < senders / 200; wave++) {
    await Promise.all(Array.from({ length: 200 }, (_, index) => pour(index)));
  }
  await sendAll(server.url, [signedRequest()]);
  server.kill();
  return Math.round((await server.done).peakMb);
}
