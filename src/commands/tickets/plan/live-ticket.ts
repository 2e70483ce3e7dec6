import { type Finding, isClosedStatus } from "../../../api/findings.ts";
import { previewTicket, type TicketPreview, type TicketTarget } from "../../../api/tickets.ts";
import { found } from "../../../domain/findings/selection.ts";
import { likenessToDecisions } from "../../../domain/vulnerabilities/likeness.ts";
import type { Rules } from "../../../domain/vulnerabilities/model.ts";
import type { Occurrence } from "../../../domain/vulnerabilities/occurrence.ts";
import type { Reader } from "../../../domain/vulnerabilities/reader.ts";
import { vulnerabilitiesOf } from "../../../domain/vulnerabilities/search.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit, ignoringGone, toCliError } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { keptIn } from "../../../input/grouping.ts";
import type { Planned } from "./plan.ts";

// A vulnerability has one live ticket, on any of its findings. The platform knows only each finding's own.

/** Why a finding gets no ticket of its own. */
export interface Repeat {
  twin: Finding;
  /** The twin has a ticket, gets one in this run, may have got one in an earlier run, or has a decision. Or the finding is its own twin, and of no asset. */
  because: "filed" | "in this run" | "in doubt" | "triaged" | "stray";
  preview?: TicketPreview;
}

/** The other findings whose ticket would be live. One that is fixed or dismissed has a closed ticket, so a return needs a new one. */
export function liveTwins({ occurrences, state }: Vulnerability, id: string): Occurrence[] {
  const isLive = ({ status, decision }: Occurrence): boolean =>
    state !== "open" || !decision || !isClosedStatus(status);
  return occurrences.filter((one) => one.finding.id !== id && isLive(one));
}

/** The preview of a twin's ticket, or nothing if the twin is no more. */
export type TwinReader = (id: string) => Promise<TicketPreview | undefined>;

export function twinReader(api: Api, target: TicketTarget): TwinReader {
  return (id) => previewTicket(api, id, target).catch(ignoringGone);
}

export const hasTicket = (preview?: TicketPreview): boolean =>
  preview?.mode === "update" || !!preview?.existing_ticket;

/**
 * The first of these twins that has a ticket, or else one whose push may still land. A preview that fails may hide a
 * ticket, so that is thrown if none has one.
 */
export async function filedTwin(
  twins: readonly Finding[],
  read: TwinReader,
  inDoubt: ReadonlySet<string>,
): Promise<Repeat | undefined> {
  let failure: CliError | undefined;
  let unsettled: Repeat | undefined;
  for (const twin of twins) {
    const preview = await read(twin.id).catch(toCliError);
    if (preview instanceof CliError) failure ??= preview;
    else if (hasTicket(preview)) return { twin, because: "filed", preview };
    else if (preview && preview.mode !== "create") {
      const message = `the preview of its twin ${twin.id} has the mode "${preview.mode}"`;
      failure ??= new CliError(Exit.failure, "unknown_mode", message);
    } else if (preview && inDoubt.has(twin.id)) unsettled ??= { twin, because: "in doubt", preview };
  }
  if (failure) throw failure;
  return unsettled;
}

export interface RepeatOptions {
  target: TicketTarget;
  /** The findings whose pushes may still land. */
  inDoubt: ReadonlySet<string>;
  /** Whether a finding that a decision covers is skipped. */
  skipsCovered: boolean;
}

/** Marks each new ticket of a plan that its vulnerability does not need. One for which that cannot be told fails. */
export async function markRepeats(
  reader: Reader,
  rules: Rules,
  plan: Planned[],
  options: RepeatOptions,
): Promise<void> {
  const { api } = reader;
  const creates = plan.filter(({ value, repeat }) => value?.mode === "create" && repeat?.because !== "stray");
  const named = creates.map(({ input }) => input).filter(({ vulnerability }) => !vulnerability);
  const ofNamed = await vulnerabilitiesOf(reader, named, rules);
  const readAnew = twinReader(api, options.target);
  const previews = new Map<string, ReturnType<TwinReader>>();
  for (const { input, value } of plan) if (value) previews.set(input.id, Promise.resolve(value));
  const read: TwinReader = (id) => keptIn(previews, id, () => readAnew(id));

  const checks = await runBatch(creates, api.options, async (planned) => {
    const { id, isMatch, vulnerability = ofNamed.get(id) } = planned.input;
    const own = vulnerability?.occurrences.find(({ finding }) => finding.id === id);
    if (!vulnerability || !own)
      throw new CliError(Exit.failure, "bad_response", `the record of ${id} has another id`);
    planned.input.record ??= own.finding;
    if (options.skipsCovered && own.decision) {
      planned.repeat = { twin: own.decision.on.finding, because: "triaged" };
      return;
    }
    const twins = rules.skipRepeats ? liveTwins(vulnerability, id) : [];
    planned.twins = twins.map(({ finding }) => finding);
    const repeat = await filedTwin(planned.twins, read, options.inDoubt);
    const twin = repeat && twins.find(({ finding }) => finding === repeat.twin);
    if (twin && (repeat.because === "in doubt" ? isMatch : isMatch?.(twin))) {
      // A filter stands for the vulnerability, so the push goes to the finding that has its ticket, or may have.
      planned.twins = planned.twins.map((other) => (other === twin.finding ? own.finding : other));
      Object.assign(planned, { input: { ...planned.input, ...found(twin.finding) }, value: repeat.preview });
    } else planned.repeat = repeat;
    if (!repeat && !vulnerability.decision) planned.likeness = likenessToDecisions(vulnerability);
  });
  for (const { input: planned, error } of checks) {
    if (!error) continue;
    planned.value = undefined;
    planned.error = error.with({ message: `cannot tell whether it is a repeat: ${error.message}` });
  }

  const filing = new Set<string>();
  for (const planned of creates.filter(({ value, repeat }) => value?.mode === "create" && !repeat)) {
    const twin = planned.twins?.find(({ id }) => filing.has(id));
    if (twin) planned.repeat = { twin, because: "in this run" };
    else filing.add(planned.input.id);
  }
}
