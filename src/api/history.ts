import * as v from "valibot";
import { Exit, ignoring } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { Pages, readWhole } from "../http/paging.ts";
import { saysMore } from "../http/paging-styles.ts";
import { shown } from "../http/response.ts";
import { asRecord } from "../input/json.ts";
import { timeOf } from "../input/time.ts";
import { route } from "./operations.ts";

const Change = v.looseObject({ id: shown, created_at: shown });
export type Change = v.InferInput<typeof Change>;

const Changes = v.array(Change);
const History = v.lazy((answer) => (Array.isArray(answer) ? Changes : v.looseObject({ items: Changes })));

/** A change without a date may be the latest. */
const timeOfChange = ({ created_at }: Change): number => timeOf(created_at) ?? Number.MAX_VALUE;

/** A finding's changes, oldest first. The platform gives them in no order, as an array or in pages. */
export async function historyOf(api: Api, id: string): Promise<Change[]> {
  const request = route("findings.history", id);
  const answer = await api.get(request, History);
  const items = Array.isArray(answer) ? answer : answer.items;
  const isPart = saysMore(asRecord(answer), items.length);
  const changes = isPart ? await readWhole(() => new Pages(api, request, Change)) : items;
  return changes.sort((a, b) => timeOfChange(a) - timeOfChange(b));
}

/** Unset if this credential may not read it, or the platform keeps none. */
export function peekHistory(api: Api, id: string): Promise<Change[] | undefined> {
  return historyOf(api.quietly, id).catch(ignoring(Exit.notFound, Exit.denied));
}

/** The old and the new value of a field, if this entry changed it. */
export function fieldChange(change: Change, field: string): { from: unknown; to: unknown } | undefined {
  const [from = null, to = null] = [change[`previous_${field}`], change[`new_${field}`]];
  return to === null || from === to ? undefined : { from, to };
}
