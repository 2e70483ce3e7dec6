import type { Finding } from "../../../api/findings.ts";
import { previewTicket, type TicketPreview, type TicketTarget } from "../../../api/tickets.ts";
import type { Matcher } from "../../../domain/vulnerabilities/sighting.ts";
import { carriedTriage, decidedAt } from "../../../domain/vulnerabilities/triage.ts";
import { findTwins, type Twinned } from "../../../domain/vulnerabilities/twins.ts";
import { CliError, Exit, ignoring, toCliError } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { keptIn } from "../../../input/grouping.ts";
import { timeOf } from "../../../input/time.ts";
import type { Planned } from "./plan.ts";

/** Why a finding needs no ticket of its own. */
export interface Repeat {
  twin: Finding;
  /** The twin has a ticket, gets one in this run, or was set aside. */
  because: "filed" | "in this run" | "triaged";
  ticket?: TicketPreview["existing_ticket"];
}

export interface RepeatRules {
  skipRepeats: boolean;
  carryTriage: boolean;
}

/** The preview of a twin's ticket, or nothing if the twin is no more. */
export type TwinReader = (id: string) => Promise<TicketPreview | undefined>;

export function twinReader(api: Api, target: TicketTarget): TwinReader {
  return (id) => previewTicket(api, id, target).catch(ignoring(Exit.notFound));
}

/** The first of these twins that has a ticket. A preview that fails may hide one, so that is thrown if none has. */
export async function filedTwin(twins: readonly Finding[], read: TwinReader): Promise<Repeat | undefined> {
  let doubt: CliError | undefined;
  for (const twin of twins) {
    const preview = await read(twin.id).catch(toCliError);
    if (preview instanceof CliError) doubt ??= preview;
    else if (preview?.mode === "update" || preview?.existing_ticket)
      return { twin, because: "filed", ticket: preview.existing_ticket };
    else if (preview && preview.mode !== "create") {
      doubt ??= new CliError(
        Exit.failure,
        "unknown_mode",
        `the preview of its twin ${twin.id} has the mode "${preview.mode}"`,
      );
    }
  }
  if (doubt) throw doubt;
  return undefined;
}

/** Marks each new ticket of a plan that would repeat another. One for which that cannot be told fails. */
export async function markRepeats(
  matcher: Matcher,
  plan: Planned[],
  target: TicketTarget,
  { skipRepeats, carryTriage }: RepeatRules,
): Promise<void> {
  const { details } = matcher;
  const creates = plan.filter(({ value }) => value?.mode === "create");
  const twinned = await findTwins(
    matcher,
    creates.map(({ input }) => input),
  );
  const readAnew = twinReader(details.api, target);
  const previews = new Map<string, ReturnType<TwinReader>>();
  for (const { input, value } of plan) if (value) previews.set(input.id, Promise.resolve(value));
  const read: TwinReader = (id) => keptIn(previews, id, () => readAnew(id));

  // A fixed twin's ticket is closed, so a return needs a new one. A finding from before that fix is no return.
  const counts = async (twin: Finding, { created_at }: Finding): Promise<boolean> =>
    twin.status !== "fixed" ||
    (carryTriage && Number(await decidedAt(details, twin)) > Number(timeOf(created_at)));

  const checks = await runBatch(creates, details.api.options, async (planned) => {
    const found = twinned.get(planned.input.id);
    if (!found) return;
    planned.input.record ??= found.finding;
    const live: Twinned["twins"] = [];
    for (const one of skipRepeats ? found.twins : []) {
      if (await counts(one.twin.finding, found.finding)) live.push(one);
    }
    planned.twins = live.filter(({ isProbable }) => !isProbable).map(({ twin }) => twin.finding);
    planned.probably = live.find(({ isProbable }) => isProbable)?.twin.finding;
    planned.repeat = await filedTwin(planned.twins, read);
    const carried = carryTriage && !planned.repeat ? await carriedTriage(details, found) : undefined;
    if (carried?.kind === "triaged" && carried.twin)
      planned.repeat = { twin: carried.twin, because: "triaged" };
  });
  for (const { input: planned, error } of checks) {
    if (!error) continue;
    planned.value = undefined;
    planned.error = error.with({ message: `cannot tell whether it is a repeat: ${error.message}` });
  }

  const filing = new Set<string>();
  for (const planned of creates.filter(({ value, repeat }) => value && !repeat)) {
    const twin = planned.twins?.find(({ id }) => filing.has(id));
    if (twin) planned.repeat = { twin, because: "in this run" };
    else filing.add(planned.input.id);
  }
}
