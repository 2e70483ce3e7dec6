import type { Context } from "../../cli/context.ts";
import type { Parsed } from "../../cli/input.ts";
import { readOnlyRefusal } from "../../cli/read-only.ts";
import type { Session } from "../../cli/session.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../domain/findings/flags/dependencies.ts";
import type { Filtered } from "../../domain/findings/flags/filters.ts";
import { rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { describeFilter, readMatching, yardstickOf } from "../../domain/vulnerabilities/steps/matching.ts";
import { worstFirst } from "../../domain/vulnerabilities/vulnerability.ts";
import { type CliError, interruption, toCliError } from "../../errors.ts";
import { FullScreen } from "../../terminal/full-screen.ts";
import { truncate } from "../../terminal/width.ts";
import { present } from "../../terminal/words.ts";
import type { TRIAGE_FLAGS } from "./index.ts";
import { firstItems, itemOf } from "./platform/queue.ts";
import { Ticketing } from "./platform/ticketing.ts";
import { Worker } from "./platform/worker.ts";
import { type Event, type Item, initialState, lackingDetails, type State } from "./screen/state.ts";
import { update } from "./screen/update.ts";
import { view } from "./screen/view.ts";

type Input = Parsed<typeof TRIAGE_FLAGS>;

/** Joins the terminal, the state and the platform, until the person leaves and every change has an outcome. */
export async function runScreen(
  context: Context,
  session: Session,
  filter: Filtered,
  input: Input,
): Promise<{ state: State; failure?: CliError }> {
  const {
    system,
    clock,
    preferences: { readOnly },
  } = context;
  let state = initialState({
    screen: { ...context.screenOf(system.stdout), height: 0, now: clock.now() },
    heading: `${present([input.only, describeFilter(filter, "")]).join("; ")} ${session.place}`.trim(),
    readOnly: readOnly && readOnlyRefusal(readOnly, "nothing can be changed").message,
    // This is read before the screen opens, so a lost sign-in or a missing scope is met as in any other command.
    items: await firstItems(session.api, filter).then((items) => (input.only ? [] : items)),
  });
  let end: (failure?: CliError) => void = () => {};
  const ended = new Promise<CliError | undefined>((resolve) => {
    end = resolve;
  });

  let isStale = false;
  const draw = (): void => {
    isStale = false;
    if (!screen.isOpen) return;
    screen.draw(view(state));
    worker.readDetails(lackingDetails(state));
  };
  const dispatch = (event: Event): void => {
    const [next, ...effects] = update({ ...state, screen: { ...state.screen, now: clock.now() } }, event);
    state = next;
    for (const effect of effects) {
      if (effect.type !== "quit") worker.start(effect, edit);
      else leave(effect.isInterrupted ? interruption() : undefined);
    }
    // Keys that arrive together share one drawing.
    if (!isStale) setImmediate(draw);
    isStale = true;
  };
  let hasLeft = false;
  const leave = (failure?: CliError): void => {
    hasLeft = true;
    screen.close();
    end(failure);
  };
  const edit = async (line: string[]): Promise<void> => {
    const { runEditor } = await import("../../domain/code/steps.ts");
    if (!screen.isOpen) return;
    screen.close();
    await runEditor(context, line).finally(() => hasLeft || screen.open());
  };
  const screen = new FullScreen(system, dispatch);
  const worker = new Worker(
    context,
    session,
    new Ticketing(context, session, input, rulesOf(context, input)),
    dispatch,
  );

  context.holdInterrupts();
  context.signal.addEventListener("abort", () => leave(interruption()));
  const failure = await context.ask.aside(async () => {
    screen.open();
    // The first wide character takes 30 ms to measure, which no key should wait for.
    setImmediate(() => truncate("幅幅", 2));
    readQueue(context, worker, filter, input).then(
      (loaded) => {
        dispatch(loaded);
        if (loaded.items.length === 0) leave();
      },
      (error: unknown) => leave(toCliError(error)),
    );
    return ended;
  });
  await context.progress.during("Saving the last changes", () => worker.finish());
  return { state, failure };
}

async function readQueue(
  context: Context,
  worker: Worker,
  filter: Filtered,
  input: Input,
): Promise<Extract<Event, { type: "loaded" }>> {
  const { vulnerabilities, lacksDependencies } = await readMatching(context, worker.reads, filter, input);
  const yardstick = yardstickOf(context, input);
  for (const vulnerability of vulnerabilities.sort(worstFirst)) {
    const item = itemOf(vulnerability, yardstick);
    if (!input.only || item.tags.includes(input.only)) worker.vulnerabilities.set(item, vulnerability);
  }
  if (lacksDependencies) context.say.line(DEPENDENCIES_LEFT_OUT);
  const items = [...worker.vulnerabilities.keys()];
  const successorOf = ({ id }: Item): Item | undefined =>
    items.find((item) =>
      worker.vulnerabilities.get(item)?.occurrences.some(({ finding }) => finding.id === id),
    );
  return {
    type: "loaded",
    items,
    successorOf,
    notice: lacksDependencies ? { text: DEPENDENCIES_LEFT_OUT, tone: "warn" } : undefined,
  };
}
