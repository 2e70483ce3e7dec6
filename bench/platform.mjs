// A stand-in platform that costs as little as possible, so that the benchmark measures the clients.
// A base URL of /LATENCY_MS/FINDINGS sets how it behaves; with /SCANS after it, each of those reports the same findings.
// /connections counts and forgets the sockets used.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";

const PREVIEW = JSON.stringify({
  mode: "create",
  existing_ticket: null,
  destination: { collection_id: "10001", collection_name: "Payments", via: "repository", route_label: "API" },
  ticket_type: "Bug",
  assignee: { id: "acc-51", name: "Payments on-call" },
  pentest_group: { remote_id: null, remote_name: "Pentest", remote_url: null, status: "pending" },
  ticket: {
    title: "SQL injection in the invoice search",
    description: "The parameter is joined into a SQL statement without binding. ".repeat(15),
    labels: ["security", "critical"],
    priority: "urgent",
    due_date: "2026-03-08",
    jira_priority: "Highest",
  },
});

/** @param {number} number */
const finding = (number) =>
  `{"id":"0b9f6a52-6d0e-4c0f-9d55-${String(number).padStart(12, "0")}","scan_id":"7c9e2b44-91d7-4f6a-b0c3-2e8d1a6f5b22","display_number":${number},"title":"SQL injection in the invoice search","severity":"high","status":"open","target":"shop.acme.example","method":"GET","endpoint":"/v2/invoices/search","cvss":8.1,"cve":null,"finding_type":"live_pentest","created_at":"2026-03-01T12:00:00.000Z"}`;

/**
 * In two scans of live findings, each at an endpoint of its own, one in twenty is gone and as many are new.
 * @type {(scan: string, number: number) => string}
 */
function findingOf(scan, number) {
  const isLater = scan === "later";
  const endpoint = isLater && number % 20 === 0 ? `/v3/${number}` : `/v2/${number}`;
  return finding(number + Number(isLater) * 1e6)
    .replace("/v2/invoices/search", endpoint)
    .replace(/(?<="scan_id":")[^"]+/, scan);
}

/**
 * A table is slower when few of its rows have the same widths. These have 60 lengths of title and 7 of target.
 * @param {number} number
 */
const varied = (number) =>
  finding(number)
    .replace("in the invoice search", "in the invoice search ".repeat(3).slice(0, 1 + (number % 60)))
    .replace("shop", "s".repeat(1 + (number % 7)))
    .replace("high", ["critical", "high", "medium", "low"][Math.floor(number / 420) % 4] ?? "")
    .replace("open", ["open", "fixed", "ignored"][Math.floor(number / 1680) % 3] ?? "");

/** @param {number} total */
function twoScans(total) {
  const items = ["later", "earlier"].map((id, back) => ({
    id,
    status: "completed",
    created_at: `2026-03-0${2 - back}T12:00:00.000Z`,
    domain_ids: ["shop"],
    findings: { total, high: total },
  }));
  return JSON.stringify({ items, meta: { total_items: items.length } });
}

/** @param {number} scan */
const dayOf = (scan) => new Date(Date.UTC(2023, 0, scan + 1)).toISOString();

/**
 * In daily scans of the same flaws. Every tenth flaw was dismissed in one of them.
 * @type {(number: number, size: number) => string}
 */
function recurring(number, size) {
  const [scan, flaw] = [Math.floor((number - 1) / size), (number - 1) % size];
  const status = scan === flaw && flaw % 10 === 0 ? "ignored" : "open";
  return finding(number)
    .replace("/v2/invoices/search", `/v2/${flaw}`)
    .replace(/(?<="scan_id":")[^"]+/, `scan_${scan}`)
    .replace('"open"', `"${status}"`)
    .replace(/"created_at":"[^"]+"/, `"created_at":"${dayOf(scan)}","status_changed_at":"${dayOf(scan)}"`);
}

/** @type {(query: URLSearchParams, size: number, row: (number: number) => string) => string} */
function page(query, size, row) {
  const total = query.has("finding_type") ? 0 : size;
  const [number, limit] = [Number(query.get("page") ?? 1), Number(query.get("limit") ?? 20)];
  const first = (number - 1) * limit;
  const items = Array.from({ length: Math.max(0, Math.min(limit, total - first)) }, (_, index) =>
    row(first + index + 1),
  );
  const meta = { total_items: total, total_pages: Math.ceil(total / limit), has_next: first + limit < total };
  return `{"items":[${items}],"meta":${JSON.stringify(meta)}}`;
}

/** @param {URL} url */
function bodyOf({ pathname, searchParams: query }) {
  const [, , size = 0, scans = 0] = pathname.split("/").map(Number);
  const scanId = query.get("scan_id");
  if (pathname.endsWith("/preview")) return PREVIEW;
  if (pathname.endsWith("/history")) return "[]";
  if (/\/vulnerabilities\/[\w-]+$/.test(pathname)) return finding(Number(pathname.slice(-12)));
  if (/\/(domains|repositories|webhooks)$/.test(pathname)) return page(query, 0, finding);
  if (pathname.endsWith("/scans")) return twoScans(size);
  if (scans > 0) return page(query, size * scans, (number) => recurring(number, size));
  if (scanId) return page(query, size, (number) => findingOf(scanId, number));
  if (query.has("search")) return page(query, size, varied);
  if (!query.has("domain_id")) return page(query, size, finding);
  return page(query, 2 * size, (number) =>
    number > size ? findingOf("later", number - size) : findingOf("earlier", number),
  );
}

const sockets = new Set();

/** @type {import("node:http").RequestListener} */
function answer(request, response) {
  const url = new URL(request.url ?? "", "http://localhost");
  if (url.pathname === "/connections") {
    response.end(String(sockets.size));
    return sockets.clear();
  }
  sockets.add(request.socket);
  const latency = Number(url.pathname.split("/")[1]);
  const send = () => response.setHeader("content-type", "application/json").end(bodyOf(url));
  if (latency > 0) setTimeout(send, latency);
  else send();
}

const [key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
const server = key ? createTlsServer({ key, cert }, answer) : createServer(answer);
const host = process.env.LISTEN_ON ?? "127.0.0.1";
server.listen(0, host, () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(JSON.stringify({ url: `${key ? "https" : "http"}://${host}:${port}` }));
});
