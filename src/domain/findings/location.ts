import type { Finding } from "../../api/findings.ts";
import { asRecord, isRecord } from "../../input/json.ts";

// Where in the source a finding is. The platform says that in several ways.

const textIn = (value: unknown): string => (typeof value === "string" ? value.trim() : "");

/** A row's type can be `dynamic`, which is a live test too. One that we have never seen may be about code. */
export function kindOf({ finding_type: type, dependency_metadata }: Finding): "live" | "code" | "dependency" {
  if (type === "live_pentest" || type === "dynamic") return "live";
  return type === "dependency" || (type !== "code" && isRecord(dependency_metadata)) ? "dependency" : "code";
}

export const isDependency = (finding: Finding): boolean => kindOf(finding) === "dependency";

const locationsOf = ({ code_locations }: Finding): Record<string, unknown>[] =>
  Array.isArray(code_locations) ? code_locations.map(asRecord) : [];

/** Its one file, or else those of all its locations. */
export function filesOf(finding: Finding): string[] {
  const file = textIn(finding.code_file) || textIn(asRecord(finding.location_meta).path);
  if (file || !finding.code_locations) return file ? [file] : [];
  return [...new Set(locationsOf(finding).map(({ file }) => textIn(file)))].filter(Boolean).sort();
}

export function lineIn(finding: Finding, file: string): number | undefined {
  const located = locationsOf(finding).find((location) => location.file === file);
  const line = Number(located?.start_line ?? asRecord(finding.location_meta).line);
  return Number.isInteger(line) && line > 0 ? line : undefined;
}

export function packageOf(finding: Finding): { name: string; manifest: string } {
  const metadata = asRecord(finding.dependency_metadata);
  return {
    name: textIn(metadata.package) || textIn(metadata.package_name),
    manifest: textIn(metadata.manifest_path) || filesOf(finding).join(", "),
  };
}
