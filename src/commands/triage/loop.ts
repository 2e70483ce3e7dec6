import { once, setMaxListeners } from "node:events";
import { getFinding } from "../../api/findings.ts";
import type { Context } from "../../cli/context.ts";
import { readOnlyRefusal } from "../../cli/read-only.ts";
import type { Session } from "../../cli/session.ts";
import { openLink } from "../../cli/steps/links.ts";
import type { Filtered } from "../../domain/findings/flags/filters.ts";
import { pageOf } from "../../domain/findings/reference.ts";
import { rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { describeFilter } from "../../domain/vulnerabilities/steps/matching.ts";
import { type CliError, interruption, toCliError } from "../../errors.ts";
import { FullScreen } from "../../terminal/full-screen.ts";
import { truncate } from "../../terminal/width.ts";
import { present } from "../../terminal/words.ts";
import type { TriageInput } from "./flags.ts";
import type { Link } from "./platform/link.ts";
import { firstItems, readQueue } from "./platform/queue.ts";
import { Reads } from "./platform/reads.ts";
import { Ticketing } from "./platform/ticketing.ts";
import { Writes } from "./platform/writes.ts";
import { noticeOf } from "./screen/changes.ts";
import { type Effect, type Event, type Item, initialState, type State } from "./screen/state.ts";
import { update } from "./screen/update.ts";
import { view } from "./screen/view.ts";

/** Joins the terminal, the state and the platform. */
export class Loop {
  #state: State;
  #isDrawingDue = false;
  /** Aborts when the screen closes for good. Its reason is the failure that closed it, or null. */
  readonly #ending = new AbortController();
  readonly #screen: FullScreen;
  readonly #link: Link;
  readonly #reads: Reads;
  readonly #writes: Writes;
  readonly #ticketing: Ticketing;

  /** Resolves once the person has left, and every change has an outcome. */
  static async run(
    context: Context,
    session: Session,
    filter: Filtered,
    input: TriageInput,
  ): Promise<{ state: State; failure?: CliError }> {
    // This is read before the screen opens, so a lost sign-in or a missing scope is met as in any other command.
    const first = await firstItems(session.api, filter);
    const loop = new Loop(context, session, filter, input, input.only ? [] : first);
    context.holdInterrupts();
    context.signal.addEventListener("abort", () => loop.#leave(interruption()));
    await context.ask.aside(() => loop.#show(filter, input));
    await context.progress.during("Saving the last changes", () => loop.#writes.settled());
    return { state: loop.#state, failure: loop.#ending.signal.reason ?? undefined };
  }

  private constructor(
    context: Context,
    session: Session,
    filter: Filtered,
    input: TriageInput,
    items: Item[],
  ) {
    const { system, clock, preferences } = context;
    const { signal } = this.#ending;
    setMaxListeners(0, signal);
    this.#state = initialState({
      screen: { ...context.screenOf(system.stdout), height: 0, now: clock.now() },
      heading: present([input.only && `only ${input.only}`, describeFilter(filter, ""), session.place]).join(
        "; ",
      ),
      readOnly:
        preferences.readOnly && readOnlyRefusal(preferences.readOnly, "nothing can be changed").message,
      items,
    });
    const tell = (event: Event): void => this.#dispatch(event);
    const rules = rulesOf(context, input);
    this.#link = {
      context,
      session,
      rules,
      reads: session.api.with({ signal }),
      vulnerabilities: new Map(),
      tell,
    };
    this.#screen = new FullScreen(system, tell);
    this.#ticketing = new Ticketing(this.#link, input);
    this.#reads = new Reads(this.#link);
    this.#writes = new Writes(this.#link, this.#ticketing);
  }

  async #show(filter: Filtered, input: TriageInput): Promise<void> {
    const ended = once(this.#ending.signal, "abort");
    this.#screen.open();
    // The first wide character takes 30 ms to measure, which no key should wait for.
    setImmediate(() => truncate("幅幅", 2));
    readQueue(this.#link, filter, input).then(
      (loaded) => {
        this.#dispatch(loaded);
        if (loaded.items.length === 0) this.#leave();
      },
      (error: unknown) => this.#leave(toCliError(error)),
    );
    await ended;
  }

  #dispatch(event: Event): void {
    const screen = { ...this.#state.screen, now: this.#link.context.clock.now() };
    const [state, ...effects] = update({ ...this.#state, screen }, event);
    this.#state = state;
    for (const effect of effects)
      this.#start(effect)?.catch((error: unknown) =>
        this.#dispatch({ type: "notice", notice: noticeOf(toCliError(error)) }),
      );
    // Keys that arrive together share one drawing.
    if (!this.#isDrawingDue) setImmediate(() => this.#draw());
    this.#isDrawingDue = true;
  }

  #draw(): void {
    this.#isDrawingDue = false;
    if (!this.#screen.isOpen) return;
    this.#screen.draw(view(this.#state));
    this.#reads.follow(this.#state);
  }

  #start(effect: Effect): Promise<void> | undefined {
    const { context, reads, tell } = this.#link;
    if (effect.type === "quit") this.#leave(effect.isInterrupted ? interruption() : undefined);
    else if (effect.type === "change") this.#writes.change(effect.change);
    else if (effect.type === "push") this.#writes.push(effect.items, effect.plan);
    else if (effect.type === "retest") this.#writes.retest(effect.items);
    else if (effect.type === "edit") return this.#edit(effect.item);
    else if (effect.type === "preview") {
      const { items, provider } = effect;
      return this.#ticketing
        .preview(items, provider)
        .catch(toCliError)
        .then((answer) => tell({ type: "previewed", items, answer }));
    } else {
      const url = pageOf(reads, effect.item);
      tell({ type: "notice", notice: { text: url } });
      return openLink(context, url, reads.options.baseUrl);
    }
  }

  async #edit({ id, name }: Item): Promise<void> {
    const { context, reads } = this.#link;
    const { editorLine, runEditor } = await import("../../domain/code/steps.ts");
    const line = await editorLine(context, reads, await getFinding(reads, id), name);
    if (!this.#screen.isOpen) return;
    this.#screen.close();
    await runEditor(context, line).finally(() => this.#ending.signal.aborted || this.#screen.open());
  }

  #leave(failure?: CliError): void {
    this.#screen.close();
    this.#ending.abort(failure ?? null);
  }
}
