import { allFindings, type Finding, type FindingFilter, UNRESOLVED_STATUSES } from "../../api/findings.ts";
import { usageError } from "../../errors.ts";
import { type BatchItem, type BatchOptions, runBatch } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import { distinctBy, keptIn } from "../../input/grouping.ts";
import { withFinding } from "./reference.ts";

const MAX_SELECTION = 100_000;

/** A finding as the user named it, or as a filter found it. */
export interface Selected {
  id: string;
  /** Set only where a filter found it. */
  finding?: Finding;
  /** Its record, wherever that has been read. */
  record?: Finding;
  /** Set under an asset filter: whether its record fails to tie it to that asset. */
  isStray?: boolean;
}

export const found = (finding: Finding): Selected => ({ id: finding.id, finding, record: finding });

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
  { statuses = UNRESOLVED_STATUSES, ...filter }: FindingFilter,
): Promise<Finding[]> {
  const findings = await allFindings(api, { ...filter, statuses }, { limit: MAX_SELECTION + 1 });
  withinLimit(findings.length);
  return findings;
}

/**
 * Runs `work` once for each selected finding, even one that was named both by id and by number. In the
 * result every name is the finding's real id.
 */
export async function forEachFinding<T>(
  api: Api,
  selection: readonly Selected[],
  onProgress: BatchOptions["onProgress"],
  work: (id: string, record?: Finding) => Promise<T>,
): Promise<BatchItem<Selected, T>[]> {
  const started = new Map<string, Promise<T>>();
  const copies = selection.map((selected) => ({ ...selected }));
  const items = await runBatch(copies, { concurrency: api.options.concurrency, onProgress }, (selected) => {
    const use = (id: string, record?: Finding): Promise<T> => {
      Object.assign(selected, { id, record });
      return keptIn(started, id, () => work(id, record));
    };
    return selected.finding ? work(selected.id, selected.finding) : withFinding(api, selected.id, use);
  });
  return distinctBy(items, ({ input }) => input.id);
}
