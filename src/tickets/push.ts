import { type BatchOptions, outcomeOfFailure, runBatch, stopsBatch } from "../api/batch.ts";
import type { Api } from "../api/client.ts";
import { readBack } from "../api/read-back.ts";
import { previewTicket, pushTicket, type TicketPreview, type TicketTarget } from "../api/tickets.ts";
import { CliError, Exit, failedWith } from "../errors.ts";
import { groupKey, makesGroup, type Planned } from "./plan.ts";

/** An older preview is read again before its push: somebody else may have filed the ticket meanwhile. */
const PREVIEW_SHELF_LIFE_MS = 30_000;

export type Outcome = "created" | "updated" | "skipped" | "failed" | "unknown";

interface Result {
  outcome: Outcome;
  url?: string | null;
  /** Why it was skipped. */
  reason?: string;
  error?: CliError;
}

export type Pushed = Result & { planned: Planned };

export interface PushOptions {
  target: TicketTarget;
  only?: "create" | "update";
  /** When the first preview of the plan was read. */
  plannedAt: number;
  onProgress?: BatchOptions["onProgress"];
}

/** The pushes that could each make the same pentest group. They go one at a time until it exists. */
interface Lane {
  /** Settles when the push that is under way has ended. */
  busy?: Promise<unknown>;
  pushes: number;
  /** A push may have made the group, and nothing can tell. */
  inDoubt?: boolean;
}

const STOPPED = "the run stopped before its turn";

const wasStopped = (plan: Planned[]): boolean => plan.some(({ error }) => error && stopsBatch(error));

/** What a push would send: nothing without a preview, and nothing at all if the previews were stopped. */
export function dueIn(plan: Planned[], only: PushOptions["only"]): Planned[] {
  return wasStopped(plan) ? [] : plan.filter(({ value }) => value && (!only || value.mode === only));
}

/** Carries out a plan. Each finding gets one true outcome, in the plan's order, and at most one push. */
export async function pushTickets(api: Api, plan: Planned[], options: PushOptions): Promise<Pushed[]> {
  const due = dueIn(plan, options.only);
  const notDue = wasStopped(plan) ? STOPPED : `left out by --only ${options.only}`;
  const pusher = new Pusher(api, options);
  const batch = { concurrency: api.options.concurrency, onProgress: options.onProgress };
  const attempts = new Map(
    (await runBatch(due, batch, (planned) => pusher.file(planned))).map((item) => [item.input, item]),
  );

  return plan.map((planned): Pushed => {
    const attempt = attempts.get(planned);
    const { error, started } = attempt ?? planned;
    const known = { planned, url: planned.value?.existing_ticket?.ticket_url };
    if (attempt?.value) return { ...known, ...attempt.value };
    if (!error) return { ...known, outcome: "skipped", reason: notDue };
    const outcome = outcomeOfFailure(error, started);
    return { ...known, outcome, error, reason: outcome === "skipped" ? STOPPED : undefined };
  });
}

class Pusher {
  readonly #lanes = new Map<string, Lane>();

  constructor(
    private readonly api: Api,
    private readonly options: PushOptions,
  ) {}

  async file(planned: Planned): Promise<Result> {
    const { id } = planned.input;
    const { target, plannedAt } = this.options;
    const lane = this.#lanes.get(groupKey(planned)) ?? { pushes: 0 };
    this.#lanes.set(groupKey(planned), lane);

    const isFresh = this.api.options.clock.now() - plannedAt < PREVIEW_SHELF_LIFE_MS;
    let preview = isFresh && planned.value ? planned.value : await previewTicket(this.api, id, target);
    // How many of the lane's pushes had ended before `preview` was read.
    let seen = 0;
    while (makesGroup(preview)) {
      if (lane.busy) {
        await lane.busy;
      } else if (lane.inDoubt) {
        return { outcome: "skipped", reason: "it is not known whether its pentest group was made" };
      } else if (seen === lane.pushes) {
        return this.#pushAlone(lane, id, preview);
      } else {
        seen = lane.pushes;
        preview = await previewTicket(this.api, id, target);
      }
    }
    return this.#push(id, preview);
  }

  #pushAlone(lane: Lane, id: string, preview: TicketPreview): Promise<Result> {
    const push = this.#push(id, preview);
    lane.busy = push
      .catch((error: unknown) => {
        lane.inDoubt = failedWith(error, Exit.unknownOutcome);
      })
      .finally(() => {
        lane.pushes++;
        lane.busy = undefined;
      });
    return push;
  }

  async #push(id: string, { mode, existing_ticket }: TicketPreview): Promise<Result> {
    const { api } = this;
    const { target, only } = this.options;
    const url = existing_ticket?.ticket_url;
    if (only && mode !== only) return { outcome: "skipped", url, reason: `left out by --only ${only}` };
    if (mode !== "create" && mode !== "update") {
      throw new CliError(
        Exit.failure,
        "unknown_mode",
        `not pushed: the preview's mode is "${mode}", so its effect is not known`,
      );
    }

    const lost = await pushTicket(api, id, target).catch((error: unknown) => {
      if (!failedWith(error, Exit.unknownOutcome) || mode === "update") throw error;
      return error;
    });
    if (mode === "update") return { outcome: "updated", url };
    return { outcome: "created", url: await this.#findNewTicket(id, lost ?? undefined) };
  }

  /**
   * The link of the ticket that a push made. The answer to a push has no published shape, so the proof is
   * a preview that has gone from create to update. Without an answer, nothing less will do.
   */
  async #findNewTicket(id: string, lost: CliError | undefined): Promise<string | null | undefined> {
    const { api } = this;
    const look = async (reader: Api): Promise<TicketPreview | undefined> => {
      const preview = await previewTicket(reader, id, this.options.target);
      return preview.mode === "update" ? preview : undefined;
    };
    let proof: TicketPreview | undefined;
    try {
      proof = lost ? undefined : await look(api.quietly.with({ signal: undefined }));
    } catch {
      // The platform said yes, and nothing contradicts it.
      return null;
    }
    proof ??= await readBack(api, look);
    if (proof) return proof.existing_ticket?.ticket_url;
    throw (
      lost ??
      new CliError(
        Exit.unknownOutcome,
        "outcome_unknown",
        "the platform accepted the push, but its preview shows no ticket yet",
      )
    );
  }
}
