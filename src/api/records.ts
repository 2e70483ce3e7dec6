import * as v from "valibot";
import type { Api, Query } from "../http/client.ts";
import { openList } from "../http/lists.ts";
import { checked, unwrap } from "../http/response.ts";
import { collect } from "../terminal/view.ts";
import type { Route } from "./operations.ts";

// The requests that are the same for every kind of record.

export const PlainRecord = v.looseObject({ id: v.string() });
export type PlainRecord = v.InferInput<typeof PlainRecord>;

/** Every row of a list. One that is no `item` fails the read, so that a guard never overlooks it. */
export async function listRecords<T>(
  api: Api,
  list: Route,
  item: v.GenericSchema<T>,
  query?: Query,
): Promise<T[]> {
  return checked(await collect(openList(api, list, { query })), v.array(item));
}

/** A record that may come alone, or as the field `name` of an envelope. */
export async function getRecord(api: Api, request: Route, name: string): Promise<PlainRecord> {
  const answer = await api.get(request, v.union([v.looseObject({ [name]: PlainRecord }), PlainRecord]));
  return unwrap(answer, name) as PlainRecord;
}
