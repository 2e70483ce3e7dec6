import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median, report, scratch, start, TOOL, WATCHED_TOOL } from "./measure.mjs";

const WEBHOOKS = Array.from({ length: 200 }, (_, n) => ({
  id: `wh_${String(n).padStart(8, "0")}`,
  url: `https://hooks.example.com/${n}`,
  events: ["scan.completed"],
}));
const ID = "wh_00000000";

/** A platform with one log, which also stands in for the receiver. It notes when each request came. */
async function startPlatform() {
  /** @type {{id: string, event_type: string, status: string, created_at: string}[]} */
  const log = [];
  /** @type {{at: number, line: string}[]} */
  const requests = [];
  /** @type {(url: URL) => object} */
  const answer = ({ pathname, searchParams }) => {
    const [, id, deliveries, number] = pathname.replace("/api/v1/", "").split("/");
    if (!deliveries) return id ? { webhook: WEBHOOKS[0] } : { webhooks: WEBHOOKS };
    const row = log[Number(number)];
    if (row)
      return {
        delivery: { ...row, payload: { id: row.id, event: row.event_type, data: { scan_id: row.id } } },
      };
    const [page, limit] = [Number(searchParams.get("page")), Number(searchParams.get("limit"))];
    const end = log.length - (page - 1) * limit;
    return {
      items: log.slice(Math.max(0, end - limit), Math.max(0, end)).reverse(),
      meta: { total_items: log.length },
    };
  };
  const server = createServer(({ method, url = "" }, response) => {
    requests.push({ at: performance.now(), line: `${method} ${url}` });
    const body = method === "GET" ? answer(new URL(url, "http://localhost")) : {};
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    requests,
    env: { PENTESTCTL_BASE_URL: url, PENTESTCTL_CONFIG_DIR: mkdtempSync(join(scratch, "config-")) },
    addEvent: () =>
      log.push({
        id: String(log.length),
        event_type: "scan.completed",
        status: "failed",
        created_at: new Date().toISOString(),
      }),
    close: () => server.close(),
  };
}

async function check() {
  const { env, requests, close } = await startPlatform();
  writeFileSync(
    join(scratch, "webhooks.json"),
    JSON.stringify({ webhooks: WEBHOOKS.map(({ url, events }) => ({ url, events })) }),
  );
  const { ms } = await start({ argv: [...TOOL, "webhooks", "apply", "webhooks.json", "--check"], env }).done;
  close();
  report("apply --check of 200 webhooks: requests", requests.length, {
    atMost: 1,
    note: `${Math.round(ms)} ms`,
  });
}

/** @param {number} count */
async function cpuOfResend(count) {
  const { env, requests, addEvent, close } = await startPlatform();
  for (let n = 0; n < count; n++) addEvent();
  const argv = [...WATCHED_TOOL, "webhooks", "resend", ID, "--failed", "--since", "1d", "--yes", "--json"];
  const { cpuMs = Number.NaN } = await start({ argv, env }).done;
  close();
  assert.equal(requests.filter(({ line }) => line.startsWith("POST")).length, count);
  return cpuMs;
}

async function resend() {
  /** @type {[number[], number[]]} */
  const [few, many] = [[], []];
  for (let round = 0; round < 3; round++) {
    few.push(await cpuOfResend(500));
    many.push(await cpuOfResend(5000));
  }
  const note = `${Math.round(median(many))} / ${Math.round(median(few))} ms`;
  report("resend: the CPU time of 5,000 / that of 500", median(many) / median(few), { atMost: 12, note });
}

async function poll() {
  const { url, env, requests, addEvent, close } = await startPlatform();
  for (let n = 0; n < 1000; n++) addEvent();
  const argv = [...TOOL, "webhooks", "listen", "--poll", "--webhook", ID, "--forward-to", url, "--json"];
  const listen = start({ argv, env: { ...env, PENTESTCTL_WEBHOOK_SECRET: "whsec_bench" } });
  await listen.firstLine();
  const [idleFrom, before] = [performance.now(), requests.length];
  await sleep(21_000);
  const idle = requests.slice(before);
  const gap = ((idle.at(-1)?.at ?? Number.NaN) - idleFrom) / idle.length / 1000;

  /** @type {number[]} */
  const delays = [];
  // Each is logged just after a poll, which is the worst moment.
  for (let n = 0; n < 5; n++) {
    const [loggedAt, seen] = [performance.now(), requests.length];
    addEvent();
    const forwarded = () => requests.slice(seen).find(({ line }) => line === "POST /");
    while (!forwarded()) await sleep(5);
    delays.push(((forwarded()?.at ?? Number.NaN) - loggedAt) / 1000);
  }
  listen.kill();
  await listen.done;
  close();
  report("listen --poll, idle: seconds between requests", gap, {
    atLeast: 2,
    note: `${idle.length} in 21 s`,
  });
  report("  the longest from the log to the receiver, seconds", Math.max(...delays), { atMost: 3 });
}

export async function webhooks() {
  await check();
  await resend();
  await poll();
}
