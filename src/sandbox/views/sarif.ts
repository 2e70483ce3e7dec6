import type { Finding } from "../model.ts";
import { isActive } from "../simulation/records.ts";

const LEVELS = { critical: "error", high: "error", medium: "warning", low: "note" };

export function sarifOf(findings: Finding[]): object {
  const active = findings.filter(isActive);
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
