import { type BatchItem, type BatchOptions, runBatch } from "../api/batch.ts";
import type { Api } from "../api/client.ts";
import {
  type Finding,
  type FindingFilter,
  listFindings,
  OLDEST_FIRST,
  UNRESOLVED_STATUSES,
} from "../api/findings.ts";
import { readWhole } from "../api/paging.ts";
import { usageError } from "../errors.ts";
import { withFinding } from "./reference.ts";

export const MAX_SELECTION = 100_000;

/** A finding as the user named it, or as a filter found it. */
export interface Selected {
  id: string;
  finding?: Finding;
}

function withinLimit(count: number): void {
  if (count > MAX_SELECTION) throw usageError("the selection is over the limit of 100,000 findings");
}

export function selectByName(names: readonly string[]): Selected[] {
  const distinct = [...new Set(names)];
  withinLimit(distinct.length);
  return distinct.map((id) => ({ id }));
}

/** Every match, oldest first. Unless the filter names statuses, those are the open and in-progress ones. */
export async function selectByFilter(
  api: Api,
  { query, statuses = UNRESOLVED_STATUSES }: FindingFilter,
): Promise<Selected[]> {
  const open = () => listFindings(api, { query: { ...query, ...OLDEST_FIRST }, statuses }, MAX_SELECTION + 1);
  const findings = await readWhole(open);
  withinLimit(findings.length);
  return findings.map((finding) => ({ id: finding.id, finding }));
}

/**
 * Runs `read` on each selected finding. In the result every name is the finding's real id, and a finding
 * that was named twice, by id and by number, stands once.
 */
export async function readEach<T>(
  api: Api,
  selection: readonly Selected[],
  onProgress: BatchOptions["onProgress"],
  read: (id: string) => Promise<T>,
): Promise<BatchItem<Selected, T>[]> {
  const copies = selection.map((selected) => ({ ...selected }));
  const items = await runBatch(copies, { concurrency: api.options.concurrency, onProgress }, (selected) => {
    const use = (id: string): Promise<T> => {
      selected.id = id;
      return read(id);
    };
    return selected.finding ? read(selected.id) : withFinding(api, selected.id, use);
  });
  const seen = new Set<string>();
  return items.filter(({ input }) => seen.size < seen.add(input.id).size);
}
