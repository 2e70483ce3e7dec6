import * as v from "valibot";
import { SEVERITIES } from "../../api/findings.ts";
import { CliError, Exit } from "../../errors.ts";
import { distinct } from "../../input/grouping.ts";
import { isRecord, parseJson } from "../../input/json.ts";
import { damageIn } from "../../input/mismatch.ts";
import { decodeText, lineAt } from "../../input/text.ts";
import { parseIso } from "../../input/time.ts";
import type { Spelling } from "../findings/location.ts";
import { rankOf } from "../findings/severity.ts";
import { fingerprintOf, hashOf, needsDetail, titleOf } from "../vulnerabilities/fingerprints.ts";
import type { Occurrence } from "../vulnerabilities/occurrence.ts";
import type { Reader } from "../vulnerabilities/reader.ts";
import { changeDateIn } from "../vulnerabilities/timeline.ts";
import type { Vulnerability } from "../vulnerabilities/vulnerability.ts";

// A stored format: docs/stored-data.md.

const FORMAT = "pentestctl-baseline";
const VERSION = 1;

const Hash = v.pipe(v.string(), v.regex(/^[\da-f]{20}$/));
const Entry = v.looseObject({
  severity: v.picklist([...SEVERITIES, "unknown"]),
  exact: v.optional(Hash),
  loose: v.optional(Hash),
  rough: v.optional(Hash),
  place: v.optional(Hash),
  id: Hash,
});
export type Entry = v.InferInput<typeof Entry>;

const Stored = v.looseObject({
  format: v.literal(FORMAT),
  version: v.literal(VERSION),
  as_of: v.pipe(
    v.string(),
    v.check((text) => parseIso(text) !== undefined),
  ),
  findings: v.array(Entry),
});

export interface BaselineFile {
  asOf: number;
  entries: Entry[];
}

type Hashes = Pick<Entry, "exact" | "loose" | "rough" | "place" | "id">;

/** A finding's hashes. `spell` rewrites its paths first. */
export async function hashesOf(
  reader: Reader,
  { finding, place }: Pick<Occurrence, "finding" | "place">,
  spell?: Spelling,
): Promise<Hashes> {
  const id = hashOf(finding.id);
  if (!place) return { id };
  const lacks = needsDetail(finding, "exact") || needsDetail(finding, "loose");
  const { exact, loose } = fingerprintOf(finding, lacks ? await reader.detail(finding) : undefined, spell);
  const rough = place + titleOf(finding);
  return {
    exact: exact === undefined ? undefined : hashOf(rough + exact),
    loose: loose && hashOf(place + loose),
    rough: hashOf(rough),
    place: hashOf(place),
    id,
  };
}

/** One sorted line for each vulnerability, so that the file is reproducible and git shows what changed. */
export async function formatBaseline(
  reader: Reader,
  accepted: Vulnerability[],
  scanEnded: number,
): Promise<string> {
  const lineOf = async ({ newest, severity }: Vulnerability): Promise<string> =>
    JSON.stringify({
      ...(await hashesOf(reader, newest)),
      severity: rankOf(severity) < 0 ? "unknown" : severity,
    });
  const lines = await Promise.all(accepted.map(lineOf));
  // A finding that was reopened before the file was made is accepted with the others.
  const asOf = accepted
    .flatMap(({ episode }) => episode)
    .reduce((last, { finding }) => Math.max(last, changeDateIn(finding) ?? 0), scanEnded);
  const head = JSON.stringify(
    { format: FORMAT, version: VERSION, as_of: new Date(asOf).toISOString() },
    null,
    2,
  );
  return `${head.slice(0, -2)},\n  "findings": [${lines.sort().map((line) => `\n    ${line}`)}\n  ]\n}\n`;
}

/** Whatever is wrong with the file is an error, and never an empty baseline. */
export function parseBaseline(bytes: Buffer, path: string): BaselineFile {
  const refusal = (code: string, problem: string, fix: string): CliError =>
    new CliError(Exit.usage, code, `the baseline ${path} ${problem}`, { fix });
  const writeAgain = "write it again with `pentestctl scans baseline`, or take one version of it from git";
  const text = decodeText(bytes);
  const conflict = text.search(/^(<{7,99}|>{7,99}|={7,99}|\|{7,99})(\s|$)/m);
  if (conflict >= 0)
    throw refusal("baseline_conflict", `has a merge conflict at line ${lineAt(text, conflict)}`, writeAgain);

  const value = parseJson(text);
  if (isRecord(value) && Number(value.version) > VERSION)
    throw refusal(
      "baseline_too_new",
      `is from a newer pentestctl (format ${value.version})`,
      "upgrade pentestctl",
    );
  const problem = damageIn(text, value, Stored);
  if (problem) throw refusal("baseline_corrupt", `is damaged, or is no baseline (${problem})`, writeAgain);
  const { as_of, findings } = value as v.InferInput<typeof Stored>;
  // A merge that kept both sides may have a line twice, which must not excuse two findings.
  return { asOf: parseIso(as_of) ?? 0, entries: distinct(findings.toReversed()) };
}
