import type { Finding } from "./model.ts";

const LEVELS = { critical: "error", high: "error", medium: "warning", low: "note" };
const CLOSED = ["fixed", "ignored", "not_affected"];

export function sarifOf(findings: Finding[]): object {
  const active = findings.filter(({ status }) => !CLOSED.includes(status));
  const results = active.map(({ id, title, severity, cvss, target, endpoint, meta }) => ({
    ruleId: meta.detail.cwe,
    level: LEVELS[severity],
    message: { text: title },
    locations: [
      { physicalLocation: { artifactLocation: { uri: encodeURI((target ?? "") + (endpoint ?? "")) } } },
    ],
    properties: { vulnerability_id: id, "security-severity": String(cvss) },
  }));
  return { version: "2.1.0", runs: [{ tool: { driver: { name: "pentestctl sandbox" } }, results }] };
}
