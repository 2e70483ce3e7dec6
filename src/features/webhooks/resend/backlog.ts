import { type Delivery, hasStatus } from "../../../api/webhooks.ts";
import type { BatchOptions } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { groupBy } from "../../../input/grouping.ts";
import { TEST_EVENT } from "../events.ts";
import { createdAt, isFinished } from "../log/reading.ts";
import type { ResendLedger } from "./ledger.ts";
import type { Prints } from "./prints.ts";

/** Equal payloads that were logged this close together are separate events: no delivery fails that fast. */
const SAME_MOMENT_MS = 20;

/** Why a failed delivery is not sent. */
export type Skip = "resent here" | "recovered" | "superseded";

/** Each list is oldest first. */
export interface Backlog {
  due: Delivery[];
  /** An earlier run began to resend these, and never learnt the outcome. */
  unconfirmed: Delivery[];
  /** Those of `due` that may have been recovered already. */
  doubtful: Delivery[];
  /** The platform is still trying these. */
  underWay: Delivery[];
  skipped: Skip[];
}

/** The deliveries of one event: the original, and then its resends. */
type Chain = [Delivery, ...Delivery[]];

const hasFailed = (row: Delivery): boolean => hasStatus(row, "failed");
const wasAccepted = (row: Delivery): boolean => hasStatus(row, "sent");

/** What is left to send of a log, which is oldest first. */
export async function readBacklog(
  api: Api,
  log: Delivery[],
  { ledger, prints, onProgress }: { ledger: ResendLedger; prints: Prints } & Pick<BatchOptions, "onProgress">,
): Promise<Backlog> {
  // Only a later delivery of the same kind can be a resend, so no other payload is worth a request.
  const kinds = [...groupBy(log, (row) => String(row.event_type)).values()].flatMap((rows) => {
    const first = rows.findIndex((row) => hasFailed(row) && ledger.stateOf(row.id) !== "resent");
    return first === -1 || first === rows.length - 1 ? [] : [rows.slice(first)];
  });
  await prints.read(api, kinds.flat(), onProgress);
  const chains = kinds.flatMap((rows) => chainsIn(rows, prints));
  const skips = new Map(chains.flatMap(skipsIn));
  const copies = new Set(chains.flatMap(([, ...later]) => later));
  const doubts = new Set(kinds.flatMap((rows) => doubtsIn(rows, prints, copies)));

  const backlog: Backlog = { due: [], unconfirmed: [], doubtful: [], underWay: [], skipped: [] };
  for (const row of log) {
    if (!isFinished(row)) backlog.underWay.push(row);
    if (!hasFailed(row)) continue;
    const state = ledger.stateOf(row.id);
    const skip = state === "resent" ? "resent here" : skips.get(row);
    if (skip) backlog.skipped.push(skip);
    else backlog[state === "new" ? "due" : "unconfirmed"].push(row);
  }
  return { ...backlog, doubtful: backlog.due.filter((row) => doubts.has(row)) };
}

/** Only a failed delivery can be resent, so only one of those starts a chain. */
function chainsIn(rows: Delivery[], prints: Prints): Chain[] {
  return [...groupBy(rows, (row) => prints.of(row)?.whole).values()].flatMap((alike) => {
    const byId = new Map<unknown, Chain>();
    // Where equal events could each be the original, they take turns.
    const chains: Chain[] = [];
    for (const row of alike) {
      const { id = row.id } = prints.of(row) ?? {};
      const isEarlier = ([first]: Chain): boolean =>
        (createdAt(row) ?? Number.NaN) - (createdAt(first) ?? Number.NaN) > SAME_MOMENT_MS;
      const chain =
        byId.get(id) ??
        chains.find((one) => isEarlier(one) && one.every(hasFailed)) ??
        chains.find(isEarlier);
      if (!chain && !hasFailed(row)) continue;
      chain?.push(row);
      if (chain) chains.splice(chains.indexOf(chain), 1);
      const own: Chain = chain ?? [row];
      chains.push(own);
      byId.set(id, own);
    }
    return chains;
  });
}

/** Of one event, only the latest delivery is sent, and only if all have failed. */
function skipsIn(chain: Chain): [Delivery, Skip][] {
  const why = chain.some(wasAccepted) ? "recovered" : "superseded";
  return (chain.every(hasFailed) ? chain.slice(0, -1) : chain).map((row) => [row, why]);
}

/** The rows that a later one, which has not failed, may be a resend of, although the payloads do not prove it. */
function doubtsIn(rows: Delivery[], prints: Prints, copies: Set<Delivery>): Delivery[] {
  const laterContents = new Set<string | undefined>();
  return rows.toReversed().filter((row) => {
    const content = prints.of(row)?.content;
    // All test events say the same.
    const isAlike = row.event_type !== TEST_EVENT && laterContents.has(content);
    const isInDoubt = content ? isAlike || laterContents.has(undefined) : laterContents.size > 0;
    if (!hasFailed(row) && !copies.has(row)) laterContents.add(content);
    return isInDoubt;
  });
}
