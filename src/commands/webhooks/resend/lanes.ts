import { type Delivery, isEnabled, listWebhooks } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { isGone } from "../../../errors.ts";
import { groupBy } from "../../../input/grouping.ts";
import { firstIds, firstOf, plural } from "../../../terminal/words.ts";
import { deliveriesSince } from "../log/reading.ts";
import { deliveryCount } from "../log/views.ts";
import { type Backlog, readBacklog, type Skip } from "./backlog.ts";
import { ResendLedger } from "./ledger.ts";
import { Prints } from "./prints.ts";
import { latestDeliveries, Receipts } from "./receipts.ts";

/** One webhook's part in a run of `resend`. */
export interface Lane {
  id: string;
  ledger: ResendLedger;
  backlog: Backlog;
  receipts: Receipts;
}

/** The webhooks of `--all`, in the order in which every run takes their turns. */
export async function enabledWebhooks({ say }: Context, { api }: Session): Promise<string[]> {
  const all = await listWebhooks(api);
  const disabled = all.filter((webhook) => !isEnabled(webhook)).map(({ id }) => id);
  if (disabled.length > 0) {
    say.line(`Leaving out ${plural(disabled.length, "disabled webhook")}: ${firstOf(disabled, 5)}.`);
  }
  return all
    .filter(isEnabled)
    .map(({ id }) => id)
    .sort();
}

export async function namedLane(
  { settings }: Context,
  { api }: Session,
  id: string,
  { deliveries, wait }: { deliveries: string[]; wait: boolean },
): Promise<Lane> {
  const due: Delivery[] = deliveries.map((name) => ({ id: name }));
  return {
    id,
    ledger: new ResendLedger(api, id, settings.configFolder),
    backlog: { due, unconfirmed: [], doubtful: [], underWay: [], skipped: [] },
    receipts: new Receipts(id, wait ? await latestDeliveries(api, id) : [], new Prints(id)),
  };
}

/** Of several webhooks, one that was deleted meanwhile is left out. */
export async function failedLanes(
  { settings, progress }: Context,
  { api }: Session,
  ids: string[],
  since: number,
): Promise<Lane[]> {
  const lanes: Lane[] = [];
  for (const id of ids) {
    const [ledger, prints] = [new ResendLedger(api, id, settings.configFolder), new Prints(id)];
    const log = await deliveriesSince(api, id, since).catch((error: unknown) => {
      if (ids.length === 1 || !isGone(error)) throw error;
      return [];
    });
    const backlog = await progress.counting("Comparing payloads", (onProgress) =>
      readBacklog(api, log, { ledger, prints, onProgress }),
    );
    lanes.push({ id, ledger, backlog, receipts: new Receipts(id, log, prints) });
  }
  return lanes;
}

const SKIPS: Record<Skip, string> = {
  "resent here": "that this machine has already resent",
  recovered: "whose event the receiver has since accepted, as the log shows",
  superseded: "whose event has a later delivery, which counts instead",
};

/** Says what is not sent, and what is sent in doubt. */
export function explainBacklog({ say }: Context, lanes: Lane[], { wait }: { wait: boolean }): void {
  const all = <K extends keyof Backlog>(key: K): Backlog[K][number][] =>
    lanes.flatMap<Backlog[K][number]>(({ backlog }) => backlog[key]);
  for (const [why, some] of groupBy(all("skipped"), (skip) => skip)) {
    say.note(`Skipping ${deliveryCount(some.length)} ${SKIPS[why]}.`);
  }
  const [underWay, doubtful] = [all("underWay"), all("doubtful")];
  if (underWay.length > 0) {
    const next = wait ? "this waits for the outcome" : "run this again if any of those fails";
    say.note(`The platform is still trying ${deliveryCount(underWay.length)}; ${next}.`);
  }
  if (doubtful.length > 0) {
    say.warn(
      `cannot tell from the log's payloads whether ${deliveryCount(doubtful.length)} had been resent or recovered already, so the receiver may get an event twice: ${firstIds(doubtful, 3)}`,
    );
  }
}
