import { type Delivery, hasStatus } from "../../../api/webhooks.ts";
import { TEST_EVENT } from "../../../domain/webhooks/events.ts";
import type { BatchOptions } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { groupBy } from "../../../input/grouping.ts";
import { createdAt, isFinished } from "../log/reader.ts";
import type { Fingerprints } from "./fingerprints.ts";
import type { ResendHistory } from "./history.ts";

/** Equal payloads that were logged this close together are separate events: no delivery fails that fast. */
const SAME_MOMENT_MS = 20;

/** Why a failed delivery is not sent. */
export type Skip = "resent here" | "recovered" | "superseded";

/** Each list is oldest first. */
export interface Backlog {
  due: Delivery[];
  /** An earlier run began to resend these, and never learnt the outcome. */
  unconfirmed: Delivery[];
  /** Those of `due` that may have been resent already. */
  doubtful: Delivery[];
  /** The platform is still trying these. */
  underWay: Delivery[];
  skipped: Skip[];
}

export const emptyBacklog = (): Backlog => ({
  due: [],
  unconfirmed: [],
  doubtful: [],
  underWay: [],
  skipped: [],
});

/** The deliveries of one event: the original, and then its resends. */
type Chain = [Delivery, ...Delivery[]];

const hasFailed = (row: Delivery): boolean => hasStatus(row, "failed");
const wasAccepted = (row: Delivery): boolean => hasStatus(row, "sent");

/** What is left to send of a log, which is oldest first. */
export async function readBacklog(
  api: Api,
  log: Delivery[],
  {
    history,
    fingerprints,
    onProgress,
  }: { history: ResendHistory; fingerprints: Fingerprints } & Pick<BatchOptions, "onProgress">,
): Promise<Backlog> {
  // Only a later delivery of the same kind can be a resend, so no other payload is worth a request.
  const isOpen = (row: Delivery): boolean => hasFailed(row) && history.stateOf(row.id) !== "resent";
  const kinds = [...groupBy(log, (row) => String(row.event_type)).values()]
    .filter((rows) => rows.slice(0, -1).some(isOpen))
    .map((rows) => rows.slice(rows.findIndex(hasFailed)));
  await fingerprints.read(api, kinds.flat(), onProgress);
  const equals = kinds.flatMap((rows) => [...groupBy(rows, (row) => fingerprints.of(row)?.whole).values()]);
  const chainGroups = equals.map((rows) => chainsIn(rows, fingerprints, history));
  // Of several equal events, the log cannot prove which one a resend without an answer was for.
  const skips = new Map(
    chainGroups.flatMap((chains) =>
      chains
        .flatMap(skipsIn)
        .filter(([{ id }]) => chains.length === 1 || history.stateOf(id) !== "unconfirmed"),
    ),
  );
  const copies = new Set(chainGroups.flat().flatMap(([, ...later]) => later));
  const doubts = new Set(kinds.flatMap((rows) => doubtsIn(rows, fingerprints, copies)));

  const backlog = emptyBacklog();
  for (const row of log) {
    if (!isFinished(row)) backlog.underWay.push(row);
    if (!hasFailed(row)) continue;
    const state = history.stateOf(row.id);
    const skip = state === "resent" ? "resent here" : skips.get(row);
    if (skip) backlog.skipped.push(skip);
    else backlog[state === "new" ? "due" : "unconfirmed"].push(row);
  }
  return { ...backlog, doubtful: backlog.due.filter((row) => doubts.has(row)) };
}

/** Groups deliveries with equal payloads into events. Only a failed one can be resent, so only that starts a chain. */
function chainsIn(rows: Delivery[], fingerprints: Fingerprints, history: ResendHistory): Chain[] {
  const byId = new Map<unknown, Chain>();
  const chains = new Set<Chain>();
  for (const row of rows) {
    const { id = row.id } = fingerprints.of(row) ?? {};
    const isEarlier = ([first]: Chain): boolean =>
      (createdAt(row) ?? Number.NaN) - (createdAt(first) ?? Number.NaN) > SAME_MOMENT_MS;
    // A shortcut: if the oldest row is not earlier, no chain is.
    const earlier = isEarlier([rows[0] ?? row]) ? [...chains].filter(isEarlier) : [];
    const open = earlier.filter((chain) => chain.every(hasFailed));
    const isAwaited = (chain: Chain): boolean => history.stateOf(chain.at(-1)?.id ?? "") !== "new";
    const found = byId.get(id) ?? open.find(isAwaited) ?? open[0] ?? earlier[0];
    if (!found && !hasFailed(row)) continue;
    found?.push(row);
    const chain: Chain = found ?? [row];
    // The chain moves to the end, so that resends are spread evenly over events that could each be the original.
    chains.delete(chain);
    chains.add(chain);
    byId.set(id, chain);
  }
  return [...chains];
}

/** Of one event, only the latest delivery is sent, and only if all have failed. */
function skipsIn(chain: Chain): [Delivery, Skip][] {
  const why = chain.some(wasAccepted) ? "recovered" : "superseded";
  return (chain.every(hasFailed) ? chain.slice(0, -1) : chain).map((row) => [row, why]);
}

/** The rows that may have been resent already, although no later payload proves it. */
function doubtsIn(rows: Delivery[], fingerprints: Fingerprints, copies: Set<Delivery>): Delivery[] {
  const laterContents = new Set<string | undefined>();
  return rows.toReversed().filter((row) => {
    const content = fingerprints.of(row)?.content;
    // All test events say the same.
    const isAlike = row.event_type !== TEST_EVENT && laterContents.has(content);
    const isInDoubt = content ? isAlike || laterContents.has(undefined) : laterContents.size > 0;
    if (!copies.has(row)) laterContents.add(content);
    return isInDoubt;
  });
}
