import { setMaxListeners } from "node:events";
import pLimit, { type LimitFunction } from "p-limit";
import { getFinding } from "../../../api/findings.ts";
import type { Scope } from "../../../api/scopes.ts";
import type { Context } from "../../../cli/context.ts";
import { requireWorkspace, type Session } from "../../../cli/session.ts";
import { openLink } from "../../../cli/steps/links.ts";
import { pageOf } from "../../../domain/findings/reference.ts";
import { Retester } from "../../../domain/retests/retester.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import type { CliError } from "../../../errors.ts";
import { fixIfUnknown, toCliError } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { keptIn } from "../../../input/grouping.ts";
import { noticeOf } from "../screen/changes.ts";
import type { Change, Effect, Event, Item, Reading, TicketPlan } from "../screen/state.ts";
import { Decider } from "./decider.ts";
import { detailsOf } from "./queue.ts";
import type { Ticketing } from "./ticketing.ts";

/** So that a held key does not ask for every row that it passes. */
const MAX_DETAILS_AT_ONCE = 3;

/** Does what the screen asks for, and tells it the outcome of each. */
export class Worker {
  /** Unset for the rows that are shown while the queue is read. */
  readonly vulnerabilities = new Map<Item, Vulnerability>();
  /** For what only the screen needs, and so ends with it. */
  readonly reads: Api;
  readonly #ending = new AbortController();
  readonly #reading = new Set<Item>();
  readonly #writes = new Set<Promise<void>>();
  readonly #deciders = new Map<Item, { decider: Decider; inTurn: LimitFunction }>();
  readonly #decisions: LimitFunction;
  /** A run holds a lock only once, so its pushes and its retests must take turns by themselves. */
  readonly #inTurn = pLimit(1);
  #isWorkspaceConfirmed = false;

  constructor(
    private readonly context: Context,
    private readonly session: Session,
    private readonly ticketing: Ticketing,
    private readonly tell: (event: Event) => void,
  ) {
    setMaxListeners(0, this.#ending.signal);
    this.reads = session.api.with({ signal: this.#ending.signal });
    this.#decisions = pLimit(session.api.options.concurrency);
  }

  /** `edit` hands the terminal to an editor. */
  start(effect: Exclude<Effect, { type: "quit" }>, edit: (line: string[]) => Promise<void>): void {
    const failure = (what: string) => (error: unknown) =>
      this.tell({ type: "notice", notice: noticeOf(what, toCliError(error)) });
    if (effect.type === "change") this.#write(this.#change(effect.change));
    else if (effect.type === "push") this.#write(this.#push(effect.items, effect.plan));
    else if (effect.type === "retest") this.#write(this.#retest(effect.items));
    else if (effect.type === "browse") void this.#browse(effect.item);
    else if (effect.type === "edit")
      void this.#editorLine(effect.item).then(edit).catch(failure("No editor"));
    else if (effect.type === "preview") {
      const { items, provider } = effect;
      void this.ticketing
        .preview(this.reads, items.map(this.#vulnerabilityOf), provider)
        .catch(toCliError)
        .then((answer) => this.tell({ type: "previewed", items, answer }));
    }
  }

  readDetails(items: Item[]): void {
    for (const item of items) {
      if (this.#reading.size < MAX_DETAILS_AT_ONCE && !this.#reading.has(item)) void this.#readDetail(item);
    }
  }

  /** Ends the reads, and waits for the changes. */
  async finish(): Promise<void> {
    this.#ending.abort();
    await Promise.all(this.#writes);
  }

  readonly #vulnerabilityOf = (item: Item): Vulnerability => this.vulnerabilities.get(item) as Vulnerability;

  #write(work: Promise<void>): void {
    this.#writes.add(work);
    void work.then(() => this.#writes.delete(work));
  }

  /** The checks that any other command gets before it starts. Read-only mode is kept by the screen and the transport. */
  async #permit(scope: Scope): Promise<void> {
    if (!this.#isWorkspaceConfirmed) await requireWorkspace(this.context, this.session);
    this.#isWorkspaceConfirmed = true;
    await this.session.requireAsked([scope]);
  }

  async #readDetail(item: Item): Promise<void> {
    const tell = (detail: Reading | CliError): void => {
      this.#reading.delete(item);
      this.tell({ type: "detail", item, detail });
    };
    this.#reading.add(item);
    try {
      for await (const detail of detailsOf(this.context, this.reads, item, this.vulnerabilities.get(item)))
        tell(detail);
    } catch (error) {
      tell(toCliError(error));
    }
  }

  async #change(change: Change): Promise<void> {
    const { item, to } = change;
    const { decider, inTurn } = keptIn(this.#deciders, item, () => ({
      decider: new Decider(this.session, this.#vulnerabilityOf(item)),
      inTurn: pLimit(1),
    }));
    const save = (): Promise<void> => this.#permit("vulnerabilities:write").then(() => decider.set(to));
    const error = await inTurn(() => this.#decisions(save)).then(() => undefined, toCliError);
    this.tell({ type: "changed", change, error });
  }

  async #push(items: Item[], plan: TicketPlan): Promise<void> {
    const outcomes = await this.#inTurn(() =>
      this.#permit("vulnerabilities:write").then(() => this.ticketing.push(plan)),
    ).catch((error: unknown) => items.map(() => ({ error: toCliError(error) })));
    for (const [at, item] of items.entries())
      this.tell({ type: "done", action: "ticket", item, ...outcomes[at] });
  }

  async #retest(items: Item[]): Promise<void> {
    const { api, lock, command } = this.session;
    const retester = new Retester(api);
    const start = (item: Item) =>
      retester
        .start(this.#vulnerabilityOf(item).newest.finding)
        .catch(fixIfUnknown(command("scans", "list", "--include-retests")));
    const startAll = async () => {
      await this.#permit("scans:write");
      const unlock = await lock("starting retests");
      return runBatch(items, api.options, start).finally(unlock);
    };
    const results = await this.#inTurn(startAll).catch((error: unknown) =>
      items.map((input) => ({ input, value: undefined, error: toCliError(error) })),
    );
    for (const { input: item, value, error } of results) {
      const text =
        value?.outcome === "running"
          ? "a retest is under way already, so none was bought"
          : "a retest has started";
      this.tell({
        type: "done",
        action: "retest",
        item,
        name: value && (value.scanId ?? "under way"),
        text,
        error,
      });
    }
  }

  async #browse({ id }: Item): Promise<void> {
    const url = pageOf(this.reads, { id });
    this.tell({ type: "notice", notice: { text: url } });
    await openLink(this.context, url, this.reads.options.baseUrl);
  }

  async #editorLine({ id, name }: Item): Promise<string[]> {
    const { editorLine } = await import("../../../domain/code/steps.ts");
    return editorLine(this.context, this.reads, await getFinding(this.reads, id), name);
  }
}
