import { createHash } from "node:crypto";
import * as v from "valibot";
import { type Finding, SEVERITIES } from "../../api/findings.ts";
import { CliError, Exit } from "../../errors.ts";
import { isRecord, parseJson } from "../../input/json.ts";
import { damageIn } from "../../input/mismatch.ts";
import { decodeText, splitLines } from "../../input/text.ts";
import { parseIso, timeOf } from "../../input/time.ts";
import type { Details } from "../findings/details.ts";
import { rankOf } from "../findings/severity.ts";
import type { Baseline } from "../vulnerabilities/compare.ts";
import { MATCHES, type Marks } from "../vulnerabilities/fingerprints.ts";
import { Sighting } from "../vulnerabilities/sighting.ts";

// A stored format: docs/stored-data.md. Its hashes are of the marks, so a change to those needs a new version.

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
const BaselineFile = v.looseObject({
  format: v.literal(FORMAT),
  version: v.literal(VERSION),
  as_of: v.pipe(
    v.string(),
    v.check((text) => parseIso(text) !== undefined),
  ),
  findings: v.array(Entry),
});

const hashOf = (mark: string): string => createHash("sha256").update(mark).digest("hex").slice(0, 20);

function disguise({ exact, loose, rough, place, id, origin }: Marks): Marks {
  const hash = (mark?: string): string | undefined => mark && hashOf(mark);
  return {
    exact: hash(exact),
    loose: hash(loose),
    rough: hash(rough),
    place: hash(place),
    id: hashOf(id),
    origin: hash(origin),
  };
}

/** A finding a line, sorted, so that git shows what has changed. The same findings give the same bytes. */
export async function formatBaseline(
  details: Details,
  findings: Finding[],
  scanEnded: number,
): Promise<string> {
  const sightings = findings.map((finding) => new Sighting(finding, disguise));
  for (const mark of MATCHES) await Sighting.complete(details, sightings, mark);
  const lines = sightings.map(({ marks: { origin: _, ...marks }, severity }) =>
    JSON.stringify({ ...marks, severity: rankOf(severity) < 0 ? "unknown" : severity }),
  );
  // A finding that was reopened before the file was made is accepted with the others.
  const asOf = findings.reduce((last, one) => Math.max(last, timeOf(one.status_changed_at) ?? 0), scanEnded);
  const head = JSON.stringify(
    { format: FORMAT, version: VERSION, as_of: new Date(asOf).toISOString() },
    null,
    2,
  );
  return `${head.slice(0, -2)},\n  "findings": [${lines.sort().map((line) => `\n    ${line}`)}\n  ]\n}\n`;
}

/** Whatever is wrong with the file is an error, and never an empty baseline. */
export function parseBaseline(bytes: Buffer, path: string): Baseline {
  const refusal = (code: string, problem: string, fix: string): CliError =>
    new CliError(Exit.usage, code, `the baseline ${path} ${problem}`, { fix });
  const writeAgain = "write it again with `pentestctl scans baseline`, or take one version of it from git";
  const text = decodeText(bytes);
  const conflict = splitLines(text).findIndex((line) => /^([<>=|])\1{6,}(\s|$)/.test(line));
  if (conflict >= 0)
    throw refusal("baseline_conflict", `has a merge conflict at line ${conflict + 1}`, writeAgain);

  const value = parseJson(text);
  if (isRecord(value) && Number(value.version) > VERSION) {
    throw refusal(
      "baseline_too_new",
      `is from a newer pentestctl (format ${value.version})`,
      "upgrade pentestctl",
    );
  }
  const problem = damageIn(text, value, BaselineFile);
  if (problem) throw refusal("baseline_corrupt", `is damaged, or is no baseline (${problem})`, writeAgain);
  const { as_of, findings } = value as v.InferInput<typeof BaselineFile>;
  // A merge that kept both sides may have a line twice, which must not excuse two findings.
  const entries = new Map(findings.map((entry) => [entry.id, entry]));
  return {
    asOf: parseIso(as_of) ?? 0,
    known: [...entries.values()].map(({ severity, ...marks }) => ({ severity, marks })),
    disguise,
  };
}
