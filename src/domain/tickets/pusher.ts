import type { Finding } from "../../api/findings.ts";
import {
  MAX_IN_BULK,
  previewTicket,
  pushTicket,
  type TicketPreview,
  type TicketTarget,
} from "../../api/tickets.ts";
import { CliError, Exit, failedWith, toCliError } from "../../errors.ts";
import { type BatchOptions, outcomeOfFailure, runBatch, stopsBatch, wasStopped } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import { proven } from "../../http/proven.ts";
import { watch } from "../../http/read-back.ts";
import { keptIn } from "../../input/grouping.ts";
import { bulkPusher } from "./bulk.ts";
import { DOUBT_MINUTES, type PushLedger } from "./ledger.ts";
import { filedDuplicate, type Repeat } from "./live-ticket.ts";
import { groupKey, makesGroup, type Planned } from "./plan.ts";

/** An older preview is read again before its push: somebody else may have filed the ticket meanwhile. */
const PREVIEW_MAX_AGE_MS = 30_000;

export type Outcome = "created" | "updated" | "skipped" | "failed" | "unknown";

interface Result {
  outcome: Outcome;
  url?: string | null;
  reason?: string;
  repeat?: Repeat;
  error?: CliError;
}

export type Pushed = Result & { planned: Planned };

export interface PushOptions {
  target: TicketTarget;
  only?: "create" | "update";
  /** When the first preview of the plan was read. */
  plannedAt: number;
  /** A person said yes to this very plan, so a ticket that somebody else has filed since is left alone. */
  isApproved: boolean;
  isBulk?: boolean;
  ledger: PushLedger;
}

/** The pushes that could each create the same pentest group. They run one at a time until it exists. */
interface GroupQueue {
  /** Settles when the push that is under way has ended. */
  busy?: Promise<unknown>;
  pushes: number;
  /** A push may have made the group, and nothing can tell. */
  inDoubt?: boolean;
}

const STOPPED = "the run stopped before this push began";
const leftOutBy = (only: PushOptions["only"]): string => `left out by --only ${only}`;

/**
 * The items that may be pushed: none without a preview, and none at all if the previews were stopped. A repeat of a
 * ticket of this run is included, since it takes over if that push fails.
 */
export function dueIn(plan: Planned[], only: PushOptions["only"]): Planned[] {
  const isDue = ({ value, repeat }: Planned): boolean =>
    !!value && (!only || value.mode === only) && (!repeat || repeat.because === "in this run");
  return wasStopped(plan) ? [] : plan.filter(isDue);
}

/** Carries out a plan. Each finding is pushed at most once, and gets one outcome, in the plan's order. */
export async function pushTickets(
  api: Api,
  plan: Planned[],
  options: PushOptions,
  onProgress: BatchOptions["onProgress"],
): Promise<Pushed[]> {
  const due = dueIn(plan, options.only);
  const notDue = wasStopped(plan) ? STOPPED : leftOutBy(options.only);
  const pusher = new Pusher(api, options);
  const concurrency = options.isBulk ? MAX_IN_BULK : api.options.concurrency;
  const done = await runBatch(due, { concurrency, onProgress }, (planned) => pusher.file(planned));
  const attempts = new Map(done.map((item) => [item.input, item]));

  return plan.map((planned): Pushed => {
    const attempt = attempts.get(planned);
    const { error, started } = attempt ?? planned;
    const known = { planned, url: planned.value?.existing_ticket?.ticket_url };
    if (attempt?.value) return { ...known, ...attempt.value };
    if (!attempt && planned.repeat && planned.repeat.because !== "in this run") {
      return { ...known, ...skippedAs(planned.repeat) };
    }
    if (!error) return { ...known, outcome: "skipped", reason: notDue };
    const outcome = outcomeOfFailure(error, started);
    return { ...known, outcome, error, reason: outcome === "skipped" ? STOPPED : undefined };
  });
}

function skippedAs(repeat: Repeat): Result {
  const { original, because, preview } = repeat;
  if (because !== "in doubt")
    return { outcome: "skipped", url: preview?.existing_ticket?.ticket_url, repeat };
  const message = `an earlier push of the same flaw, as ${original.id}, may still land, so no other was made`;
  const fix = `push ${original.id} again, which is safe, or run this again in ${DOUBT_MINUTES} minutes`;
  const error = new CliError(Exit.temporary, "push_in_doubt", message, { fix });
  return { outcome: "skipped", repeat, error };
}

class Pusher {
  /** By finding, in the order in which they were begun. */
  readonly #attempts = new Map<string, Promise<Result>>();
  readonly #groupQueues = new Map<string, GroupQueue>();
  /** The findings whose pushes, by earlier runs, may still land. */
  readonly #inDoubt: Set<string>;
  readonly #bulk: ((id: string) => Promise<void>) | undefined;

  constructor(
    private readonly api: Api,
    private readonly options: PushOptions,
  ) {
    this.#inDoubt = options.ledger.inDoubt();
    this.#bulk = options.isBulk ? bulkPusher(api, options.target) : undefined;
  }

  file(planned: Planned): Promise<Result> {
    // A push waits only for duplicates that began before it, so two cannot deadlock.
    const earlier = (planned.duplicates ?? []).filter(({ id }) => this.#attempts.has(id));
    const attempt = this.#asRepeat(planned, earlier).then((skipped) => skipped ?? this.#file(planned));
    this.#attempts.set(planned.input.id, attempt);
    return attempt;
  }

  /** A plan that a person approved is never fresh, since it was made before this run took the lock. */
  get #isPlanFresh(): boolean {
    const { plannedAt, isApproved } = this.options;
    return !isApproved && this.api.options.clock.now() - plannedAt < PREVIEW_MAX_AGE_MS;
  }

  /** Skips a finding if a duplicate has got a ticket since the plan was made, or may have. */
  async #asRepeat({ duplicates = [] }: Planned, earlier: Finding[]): Promise<Result | undefined> {
    for (const original of earlier) {
      const result = await this.#attempts.get(original.id)?.catch((error: unknown) => {
        if (stopsBatch(toCliError(error))) throw error;
        return failedWith(error, Exit.unknownOutcome) ? ({ outcome: "unknown" } as Result) : undefined;
      });
      if (result?.outcome === "unknown") {
        return {
          outcome: "skipped",
          reason: `it is not known whether ${original.id}, which is the same flaw, got a ticket`,
        };
      }
      if (result?.outcome === "created")
        return { outcome: "skipped", url: result.url, repeat: { original, because: "filed" } };
    }
    if (this.#isPlanFresh) return undefined;
    const read = (id: string) => previewTicket(this.api, id, this.options.target);
    const repeat = await filedDuplicate(duplicates, read, this.#inDoubt);
    return repeat && skippedAs(repeat);
  }

  async #file(planned: Planned): Promise<Result> {
    const { id } = planned.input;
    const { target, isApproved } = this.options;
    const queue = keptIn(this.#groupQueues, groupKey(planned), (): GroupQueue => ({ pushes: 0 }));

    let preview =
      this.#isPlanFresh && planned.value ? planned.value : await previewTicket(this.api, id, target);
    // How many of the queue's pushes had ended before `preview` was read.
    let seen = 0;
    while (makesGroup(preview)) {
      if (queue.busy) {
        await queue.busy;
      } else if (queue.inDoubt) {
        return { outcome: "skipped", reason: "it is not known whether its pentest group was made" };
      } else if (seen === queue.pushes) {
        return this.#pushAlone(queue, id, preview);
      } else {
        seen = queue.pushes;
        preview = await previewTicket(this.api, id, target);
      }
    }
    if (isApproved && planned.value?.mode === "create" && preview.mode === "update") {
      const url = preview.existing_ticket?.ticket_url;
      return { outcome: "skipped", url, reason: "filed since the plan was made" };
    }
    return this.#push(id, preview);
  }

  #pushAlone(queue: GroupQueue, id: string, preview: TicketPreview): Promise<Result> {
    const push = this.#push(id, preview);
    queue.busy = push
      .catch((error: unknown) => {
        queue.inDoubt = failedWith(error, Exit.unknownOutcome);
      })
      .finally(() => {
        queue.pushes++;
        queue.busy = undefined;
      });
    return push;
  }

  async #push(id: string, preview: TicketPreview): Promise<Result> {
    const { api } = this;
    const { mode, existing_ticket } = preview;
    const { target, only } = this.options;
    const url = existing_ticket?.ticket_url;
    if (only && mode !== only) return { outcome: "skipped", url, reason: leftOutBy(only) };
    if (mode !== "create" && mode !== "update") {
      const message = `not pushed: the preview's mode is "${mode}", so its effect is not known`;
      throw new CliError(Exit.failure, "unknown_mode", message);
    }

    if (mode === "create")
      return this.options.ledger.recording(id, this.#inDoubt.has(id), () => this.#create(id, preview));
    await pushTicket(api, id, target);
    return { outcome: "updated", url };
  }

  /**
   * The answer to a push has no published shape, so the proof of a new ticket is a preview that has changed from
   * create to update. If the answer was lost, only that proof counts.
   */
  async #create(id: string, before: TicketPreview): Promise<Result> {
    const { api } = this;
    const { target } = this.options;
    const read = (reader: Api): Promise<TicketPreview> => previewTicket(reader, id, target);
    const shows = ({ mode }: TicketPreview): boolean => mode === "update";
    const confirm = await watch(api, { before, read, shows });
    const created = (after: TicketPreview | undefined): Result | undefined =>
      after && shows(after) ? { outcome: "created", url: after.existing_ticket?.ticket_url } : undefined;

    return proven<Result>({
      write: async () => {
        await (this.#bulk ? this.#bulk(id) : pushTicket(api, id, target));
        const after = await read(api.quietly.with({ signal: undefined })).catch(() => undefined);
        // Without a preview, a single push is trusted. A bulk request's success says nothing about one finding.
        return after || this.#bulk ? created(after) : { outcome: "created", url: null };
      },
      ifSilent: "the platform accepted the push, but its preview shows no ticket yet",
      prove: () => confirm().then(created),
    });
  }
}
