import { CliError, Exit } from "../errors.ts";
import { asRecord, isRecord } from "../input/json.ts";
import { PAGING_FIELDS } from "./paging-styles.ts";
import { failureIn, failureInRead } from "./response.ts";

export type Row = Record<string, unknown>;

/** Where the rows of a list are, unless the answer is a bare array. */
export interface RowsAt {
  /** The published field. An answer without it is an error, and no empty list. */
  listKey?: string;
  /** For a shape that is not published: the field to try first. */
  likelyKey?: string;
}

/** The rows of an answer, and what it has beside them and its paging. */
export function rowsIn(answer: unknown, { listKey, likelyKey }: RowsAt): { rows: Row[]; beside: Row } {
  if (Array.isArray(answer)) return { rows: answer.map(asRow), beside: {} };
  const fields = asRecord(answer);
  const lists = Object.keys(fields).filter((name) => Array.isArray(fields[name]));
  const withRecords = lists.filter((name) => [fields[name]].flat().some(isRecord));
  const wanted = listKey ? [listKey, "items"] : [likelyKey, "items", "data", ...withRecords, ...lists];
  const key = wanted.find((name) => name && lists.includes(name));

  const problem = key
    ? failureInRead(answer)
    : (failureIn(answer) ?? (listKey && `it has no list "${listKey}"`));
  if (problem) throw new CliError(Exit.failure, "bad_response", `the answer is not the list: ${problem}`);
  const others = Object.entries(fields).filter(([name]) => name !== key && !PAGING_FIELDS.includes(name));
  return { rows: (key ? (fields[key] as unknown[]) : []).map(asRow), beside: Object.fromEntries(others) };
}

const asRow = (item: unknown): Row => (isRecord(item) ? item : { value: item });
