import * as v from "valibot";
import { Exit, ignoring } from "../errors.ts";
import { route } from "../http/address.ts";
import type { Api } from "../http/client.ts";
import { Pages, readWhole } from "../http/paging.ts";
import { shown } from "../http/response.ts";
import { timeOf } from "../input/time.ts";

const Change = v.looseObject({ id: shown, created_at: shown });
export type Change = v.InferInput<typeof Change>;

const Page = v.looseObject({
  items: v.array(Change),
  meta: v.optional(v.looseObject({ total_items: shown })),
});
const History = v.lazy((answer) => (Array.isArray(answer) ? v.array(Change) : Page));

/** When a change was made. One without a date may be the latest. */
export const timeOfChange = ({ created_at }: Change): number => timeOf(created_at) ?? Number.MAX_VALUE;

/** A finding's changes, oldest first. The platform gives them in no order, as an array or in pages. */
export async function historyOf(api: Api, id: string): Promise<Change[]> {
  const path = route`/vulnerabilities/${id}/history`;
  const answer = await api.get(path, History);
  const { items, meta } = Array.isArray(answer) ? { items: answer, meta: undefined } : answer;
  const isPart = Number(meta?.total_items) > items.length;
  const changes = isPart ? await readWhole(() => new Pages(api, path, Change)) : items;
  return changes.sort((a, b) => timeOfChange(a) - timeOfChange(b));
}

/** Unset if this credential may not read it, or the platform keeps none. */
export function peekHistory(api: Api, id: string): Promise<Change[] | undefined> {
  return historyOf(api.quietly, id).catch(ignoring(Exit.notFound, Exit.denied));
}

/** The old and the new value of a field, if this change has moved it. */
export function moveOf(change: Change, field: string): { from: unknown; to: unknown } | undefined {
  const [from = null, to = null] = [change[`previous_${field}`], change[`new_${field}`]];
  return to === null || from === to ? undefined : { from, to };
}
