import * as v from "valibot";
import type { Api, Query } from "../http/client.ts";
import { requireNoMore } from "../http/paging-styles.ts";
import { unwrap } from "../http/response.ts";

// The requests that are the same for every kind of record.

export const PlainRecord = v.looseObject({ id: v.string() });
export type PlainRecord = v.InferInput<typeof PlainRecord>;

/** A list that comes whole: as a bare array, or in the field `key`. */
export async function listRecords(
  api: Api,
  path: string,
  key: string,
  query?: Query,
): Promise<PlainRecord[]> {
  const Records = v.array(PlainRecord);
  const answer = await api.get(
    path,
    v.lazy((found) => (Array.isArray(found) ? Records : v.looseObject({ [key]: Records }))),
    query,
  );
  const records = Array.isArray(answer) ? answer : (answer[key] ?? []);
  requireNoMore(answer, records.length);
  return records;
}

/** A record that may come alone, or as the field `name` of an envelope. */
export async function getRecord(api: Api, path: string, name: string): Promise<PlainRecord> {
  const answer = await api.get(path, v.union([v.looseObject({ [name]: PlainRecord }), PlainRecord]));
  return unwrap(answer, name) as PlainRecord;
}
