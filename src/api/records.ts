import * as v from "valibot";
import { Exit, failedWith } from "../errors.ts";
import type { Api, Query } from "../http/client.ts";
import { settle } from "../http/read-back.ts";
import { unwrap } from "../http/response.ts";

// The requests that are the same for every kind of record.

export const PlainRecord = v.looseObject({ id: v.string() });
export type PlainRecord = v.InferInput<typeof PlainRecord>;

/** A list that comes whole, in a field that is named as the end of its path. */
export async function listRecords(api: Api, path: string, query?: Query): Promise<PlainRecord[]> {
  const key = path.slice(path.lastIndexOf("/") + 1).replaceAll("-", "_");
  return (await api.get(path, v.looseObject({ [key]: v.array(PlainRecord) }), query))[key] ?? [];
}

/** A record that may come alone, or as the field `name` of an envelope. */
export async function getRecord(api: Api, path: string, name: string): Promise<PlainRecord> {
  const answer = await api.get(path, v.union([v.looseObject({ [name]: PlainRecord }), PlainRecord]));
  return unwrap(answer, name) as PlainRecord;
}

/** Should the answer be lost, a record that was there and is now gone proves it. */
export async function deleteRecord(api: Api, path: string, name: string): Promise<void> {
  const isGone = (reader: Api): Promise<boolean> =>
    getRecord(reader, path, name).then(
      () => false,
      (error: unknown) => {
        if (!failedWith(error, Exit.notFound) || error.details.isMisrouted) throw error;
        return true;
      },
    );
  await settle(api, { method: "DELETE", path }, { read: isGone, shows: Boolean });
}
