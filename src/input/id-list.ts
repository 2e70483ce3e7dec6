import { usageError } from "../errors.ts";
import { looksLikeId, requireId } from "./id-shape.ts";
import { idsInTable } from "./id-table.ts";
import { excessIn, isRecord, parseJson, toJsonText } from "./json.ts";
import { jsonProblem } from "./mismatch.ts";
import { MOST_ROWS, tooLong } from "./rows.ts";
import { decodeInput } from "./text.ts";

/**
 * A list of findings as people save it: a line each, a spreadsheet, JSON, or our own piped output. It gives
 * exactly the ids in it, and refuses a list in which that is not sure.
 */
export function parseIdList(bytes: Buffer): string[] {
  if (bytes.subarray(0, 4).toString("latin1") === "PK\x03\x04") {
    throw usageError("the id list is a spreadsheet file or an archive; save it as CSV");
  }
  const text = decodeInput(bytes, "the id list");
  return /^\s*[[{]/.test(text) ? idsInJson(text) : idsInTable(text);
}

function idsInJson(text: string): string[] {
  const excess = excessIn(text);
  if (excess) throw usageError(`the id list is ${excess}`);
  // NDJSON, and what jq prints for several results. Within one document, a comma would stand between.
  const documents = text.split(/(?<=[\]}])\s+(?=[[{])(?<=\n *)/, MOST_ROWS + 1).map(parseJson);
  if (documents.includes(undefined)) {
    const problem =
      documents.length > 1 ? `not JSON (document ${documents.indexOf(undefined) + 1})` : jsonProblem(text);
    throw usageError(`the id list is ${problem}`);
  }
  const items = documents.flat().flatMap(findingsIn);
  if (Math.max(documents.length, items.length) > MOST_ROWS) throw tooLong("250,000 items");
  return items.map((item, index) => {
    const id = isRecord(item) ? idOf(item) : item;
    if (id === undefined || id === null || typeof id === "boolean" || isRecord(id) || Array.isArray(id)) {
      throw usageError(`item ${index + 1} of the id list is not JSON with an "id" or "vulnerability_id"`);
    }
    return requireId(typeof id === "string" ? id.trim() : toJsonText(id), `item ${index + 1}`);
  });
}

/** A gate's verdict, a diff, a scan or a page stands for the findings in it, and never for itself. */
function findingsIn(item: unknown): unknown[] {
  if (!isRecord(item)) return [item];
  const changes = [item.new, item.repeated, item.gone].filter(Array.isArray);
  if (changes.length > 1)
    throw usageError("the id list is a whole diff; choose one of its lists with `scans diff --only`");
  const inside = [item.findings, item.vulnerabilities, item.items, ...changes].find(Array.isArray);
  const lacks = (counts: unknown, total: string): boolean =>
    isRecord(counts) && (!inside || Number(counts[total]) > inside.length || counts.has_next === true);
  if (inside && lacks(item.meta, "total_items")) {
    throw usageError(
      "the id list is one page of several; get them all with `api --paginate` or `vulns list --all`",
    );
  }
  if (lacks(item.findings, "total")) {
    throw usageError(
      `the id list holds a scan without all its findings; select those with --scan ${item.id}`,
    );
  }
  return inside ?? [item];
}

/** An event's own `id` is the delivery's. */
function idOf(record: Record<string, unknown>): unknown {
  if ("event" in record && isRecord(record.data)) return record.data.vulnerability_id;
  const name = ["vulnerability_id", "finding_id", "vulnerability", "finding", "id"].find(
    (known) => known in record && (known.endsWith("id") || looksLikeId(String(record[known]))),
  );
  return name && record[name];
}
