import { isEnabled, listWebhooks } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { ignoringGone } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { groupBy } from "../../../input/grouping.ts";
import { firstIds, firstOf, plural } from "../../../terminal/words.ts";
import { LogTail } from "../log/reader.ts";
import { deliveryCount } from "../log/views.ts";
import { type Backlog, emptyBacklog, readBacklog, type Skip } from "./backlog.ts";
import { Fingerprints } from "./fingerprints.ts";
import { ResendHistory } from "./history.ts";

/** One webhook whose deliveries are resent. */
export interface Target {
  id: string;
  history: ResendHistory;
  fingerprints: Fingerprints;
  backlog: Backlog;
  /** Gives what is logged from now on, which includes the copies that the resends make. */
  tail: LogTail;
}

/** The webhooks of `--all`. They are sorted, so that two runs take their locks in one order and cannot deadlock. */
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

/** With `since`, finds what has failed and is still due. Without it, the `deliveries` that were named are due. */
export async function openTarget(
  { settings, progress }: Context,
  api: Api,
  id: string,
  {
    deliveries,
    since,
    wait,
    mayBeGone,
  }: { deliveries: string[]; since?: number; wait: boolean; mayBeGone: boolean },
): Promise<Target> {
  const history = new ResendHistory(api, id, settings.configFolder);
  const fingerprints = new Fingerprints(id);
  if (since === undefined) {
    // Only `--wait` reads the log, so that a resend by name needs no scope for that.
    const tail = wait ? await LogTail.atEnd(api, id) : new LogTail(id, Infinity);
    const due = deliveries.map((name) => ({ id: name }));
    return { id, history, fingerprints, tail, backlog: { ...emptyBacklog(), due } };
  }
  const tail = new LogTail(id, since);
  const log = (await tail.readChanges(api).catch(mayBeGone ? ignoringGone : undefined)) ?? [];
  const backlog = await progress.counting("Comparing payloads", (onProgress) =>
    readBacklog(api, log, { history, fingerprints, onProgress }),
  );
  return { id, history, fingerprints, tail, backlog };
}

const SKIPS: Record<Skip, string> = {
  "resent here": "that this machine has already resent",
  recovered: "whose event the receiver has since accepted, as the log shows",
  superseded: "whose event has a later delivery, which counts instead",
};

/** Says what is not sent, and what is sent in doubt. */
export function explainBacklog({ say }: Context, targets: Target[], { wait }: { wait: boolean }): void {
  const all = <K extends keyof Backlog>(key: K): Backlog[K][number][] =>
    targets.flatMap<Backlog[K][number]>(({ backlog }) => backlog[key]);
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
