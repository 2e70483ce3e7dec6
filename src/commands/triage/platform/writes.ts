import pLimit, { type LimitFunction } from "p-limit";
import type { Scope } from "../../../api/scopes.ts";
import { requireWorkspace } from "../../../cli/session.ts";
import { allWithDependencies } from "../../../domain/findings/dependencies.ts";
import { asSelected } from "../../../domain/findings/selection.ts";
import { type Retest, Retester } from "../../../domain/retests/retester.ts";
import { retestLock } from "../../../domain/retests/steps.ts";
import { cachedReader } from "../../../domain/vulnerabilities/flags.ts";
import { vulnerabilitiesOf } from "../../../domain/vulnerabilities/search.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { Exit, failedWith, fixIfUnknown, toCliError } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { DEFAULT_MAX_WAIT_MS } from "../../../http/polling.ts";
import { keptIn } from "../../../input/grouping.ts";
import type { Change, Item, Outcome, TicketPlan } from "../screen/state.ts";
import { changedMeanwhile, Decider, decisionIn } from "./decider.ts";
import type { Link } from "./link.ts";
import type { Ticketing } from "./ticketing.ts";

/** Makes the changes that the screen asks for, and tells it the outcome of each. */
export class Writes {
  /** The last work for each row, and for each lock, which a run can hold only once. */
  readonly #last = new Map<Item | "tickets" | "retests", Promise<void>>();
  readonly #deciders = new Map<Item, Decider>();
  readonly #limit: LimitFunction;
  #isWorkspaceConfirmed = false;

  constructor(
    private readonly link: Link,
    private readonly ticketing: Ticketing,
  ) {
    this.#limit = pLimit(link.session.api.options.concurrency);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#last.values());
  }

  change(change: Change): void {
    const { item, to } = change;
    const save = (): Promise<void> =>
      this.#permit("vulnerabilities:write").then(() => this.#deciderOf(item).set(to));
    this.#inTurn([item], async () => {
      const error = await this.#limit(save).then(() => undefined, toCliError);
      this.link.tell({ type: "changed", change, error });
      if (error?.code === "changed_meanwhile") await this.#refresh([item]).catch(() => {});
    });
  }

  push(items: Item[], plan: TicketPlan): void {
    this.#carryOut("ticket", items, "vulnerabilities:write", () => this.ticketing.push(plan));
  }

  retest(items: Item[]): void {
    const { api, command } = this.link.session;
    this.#carryOut("retest", items, "scans:write", async () => {
      const unlock = await retestLock(this.link.session);
      const starts = await this.#startRetests(api, items).finally(unlock);
      return starts.map(({ input: item, value, error }): Outcome => {
        if (!value) {
          // Only a finding in uploaded source is refused so.
          const fix = command("vulns", "retest", item.id, "--source", ".");
          return { error: error?.code === "usage" ? error.with({ fix }) : error };
        }
        if (value.scanId) void this.#follow(item, value);
        const text =
          value.outcome === "running"
            ? "a retest is under way already, so none was bought"
            : "its retest has started";
        return { name: value.scanId ?? "under way", text };
      });
    });
  }

  /** Since the queue was read, a flaw may have been closed, or have got a newer finding that is being retested. */
  async #startRetests(api: Api, items: Item[]) {
    const { session } = this.link;
    const [fresh, { rows: running }] = await Promise.all([
      this.#refresh(items),
      allWithDependencies(api, { query: { retesting: 1 } }, "if allowed"),
    ]);
    const retester = new Retester(api);
    return runBatch(items, api.options, (item) => {
      const { occurrences, newest, decision } = fresh.get(item) as Vulnerability;
      if (decision && !this.#deciderOf(item).saved)
        throw changedMeanwhile(session, newest.finding, decision.on.status);
      const { finding } =
        occurrences.findLast((one) => running.some(({ id }) => id === one.finding.id)) ?? newest;
      return retester
        .start(finding)
        .catch(fixIfUnknown(session.command("scans", "list", "--include-retests")));
    });
  }

  /** Shows a retest's verdict, if that comes while the screen is open. */
  async #follow(item: Item, retest: Retest): Promise<void> {
    const { reads, tell } = this.link;
    const wait = { deadline: reads.options.clock.now() + DEFAULT_MAX_WAIT_MS, onTrouble: () => {} };
    try {
      const { outcome, cause } = await new Retester(reads).finish(retest, wait);
      this.#inTurn([item], async () => {
        await this.#refresh([item], reads).catch(() => {});
        tell({
          type: "retested",
          item,
          verdict: outcome === "fixed" ? "confirmed" : "stands",
          why: cause?.reason,
        });
      });
    } catch (error) {
      if (!failedWith(error, Exit.interrupted))
        tell({ type: "retested", item, verdict: "no-verdict", why: toCliError(error).message });
    }
  }

  #carryOut(action: "ticket" | "retest", items: Item[], scope: Scope, work: () => Promise<Outcome[]>): void {
    this.#inTurn([`${action}s`, ...items], async () => {
      const outcomes = await this.#permit(scope)
        .then(work)
        .catch((error: unknown) => items.map((): Outcome => ({ error: toCliError(error) })));
      this.link.tell({ type: "done", action, items, outcomes });
    });
  }

  /** Works these vulnerabilities out anew. Where this run's decision is not what holds, the screen is told what does. */
  async #refresh(items: Item[], api = this.link.session.api): Promise<Map<Item, Vulnerability>> {
    const { context, rules, vulnerabilities, tell } = this.link;
    const subjects = items.map((item) => asSelected(this.#deciderOf(item).vulnerability.newest.finding));
    const byId = await vulnerabilitiesOf(cachedReader(context, api), subjects, rules);
    const fresh = new Map(items.map((item, at) => [item, byId.get(subjects[at]?.id ?? "") as Vulnerability]));
    for (const [item, vulnerability] of fresh) {
      const [decision, { saved }] = [decisionIn(vulnerability), this.#deciderOf(item)];
      if (saved && saved.status === decision?.status) continue;
      vulnerabilities.set(item, vulnerability);
      this.#deciders.delete(item);
      tell({ type: "refreshed", item, decision });
    }
    return fresh;
  }

  #deciderOf(item: Item): Decider {
    const { session, vulnerabilities } = this.link;
    return keptIn(
      this.#deciders,
      item,
      () => new Decider(session, vulnerabilities.get(item) as Vulnerability),
    );
  }

  /** Runs `work`, which must not fail, after all that was asked for earlier with any of these keys. */
  #inTurn(keys: (Item | "tickets" | "retests")[], work: () => Promise<void>): void {
    const done = Promise.all(keys.map((key) => this.#last.get(key))).then(work);
    for (const key of keys) this.#last.set(key, done);
  }

  /** The checks that any other command gets before it starts. Read-only mode is kept by the screen and the transport. */
  async #permit(scope: Scope): Promise<void> {
    const { context, session } = this.link;
    if (!this.#isWorkspaceConfirmed) await requireWorkspace(context, session);
    this.#isWorkspaceConfirmed = true;
    await session.requireAsked([scope]);
  }
}
