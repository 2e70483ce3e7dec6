import { type Finding, isClosedStatus } from "../../api/findings.ts";
import { previewTicket, type TicketPreview, type TicketTarget } from "../../api/tickets.ts";
import { CliError, Exit, ignoringGone, toCliError } from "../../errors.ts";
import { runBatch } from "../../http/batch.ts";
import { keptIn } from "../../input/grouping.ts";
import { asSelected } from "../findings/selection.ts";
import { likenessToDecisions } from "../vulnerabilities/likeness.ts";
import type { Rules } from "../vulnerabilities/model.ts";
import type { Occurrence } from "../vulnerabilities/occurrence.ts";
import type { Reader } from "../vulnerabilities/reader.ts";
import { vulnerabilitiesOf } from "../vulnerabilities/search.ts";
import type { Vulnerability } from "../vulnerabilities/vulnerability.ts";
import type { Planned } from "./plan.ts";

// A vulnerability has one live ticket, on any of its findings. The platform knows only each finding's own.

/** Why a finding gets no ticket of its own. */
export interface Repeat {
  /** The finding that makes the ticket needless. It may be the skipped finding itself. */
  original: Finding;
  /**
   * - `filed`, `in this run`: the original has a ticket, or is about to get one.
   * - `in doubt`: an earlier push of the original may still create one.
   * - `triaged`: a decision on the original covers this finding.
   * - `unattributed`: a filter by asset matched it, although it has no asset.
   */
  because: "filed" | "in this run" | "in doubt" | "triaged" | "unattributed";
  preview?: TicketPreview;
}

/** The other findings whose ticket would be live. A closed ticket is not, so a flaw that returns gets a new one. */
export function liveDuplicates({ occurrences, state }: Vulnerability, id: string): Finding[] {
  const isLive = ({ status, decision }: Occurrence): boolean =>
    state !== "open" || !decision || !isClosedStatus(status);
  return occurrences.filter((one) => one.finding.id !== id && isLive(one)).map(({ finding }) => finding);
}

export const hasTicket = (preview?: TicketPreview): boolean =>
  preview?.mode === "update" || !!preview?.existing_ticket;

/**
 * The first of these findings that has a ticket, or else one whose push may still create one. A failed preview may
 * hide a ticket, so its error is thrown unless another finding has one.
 */
export async function filedDuplicate(
  duplicates: readonly Finding[],
  read: (id: string) => Promise<TicketPreview>,
  inDoubt: ReadonlySet<string>,
): Promise<Repeat | undefined> {
  let failure: CliError | undefined;
  let unsettled: Repeat | undefined;
  for (const original of duplicates) {
    const preview = await read(original.id).catch(ignoringGone).catch(toCliError);
    if (preview instanceof CliError) failure ??= preview;
    else if (hasTicket(preview)) return { original, because: "filed", preview };
    else if (preview && preview.mode !== "create") {
      const message = `the preview of ${original.id}, which is the same flaw, has the unknown mode "${preview.mode}"`;
      failure ??= new CliError(Exit.failure, "unknown_mode", message);
    } else if (preview && inDoubt.has(original.id)) unsettled ??= { original, because: "in doubt", preview };
  }
  if (failure) throw failure;
  return unsettled;
}

interface RepeatOptions {
  target: TicketTarget;
  /** The findings whose pushes may still land. */
  inDoubt: ReadonlySet<string>;
  /** Whether a finding that a decision covers is skipped. */
  skipsCovered: boolean;
}

/** Sets `repeat` on each new ticket that its vulnerability does not need, or `error` if that is unknown. */
export async function markRepeats(
  reader: Reader,
  rules: Rules,
  plan: Planned[],
  options: RepeatOptions,
): Promise<void> {
  const { api } = reader;
  const creates = plan.filter(
    ({ value, repeat }) => value?.mode === "create" && repeat?.because !== "unattributed",
  );
  const named = creates.map(({ input }) => input).filter(({ vulnerability }) => !vulnerability);
  const ofNamed = await vulnerabilitiesOf(reader, named, rules);
  const previews = new Map<string, Promise<TicketPreview>>();
  for (const { input, value } of plan) if (value) previews.set(input.id, Promise.resolve(value));
  const read = (id: string) => keptIn(previews, id, () => previewTicket(api, id, options.target));

  const checks = await runBatch(creates, api.options, async (planned) => {
    const { id, isMatch, vulnerability = ofNamed.get(id) } = planned.input;
    const own = vulnerability?.occurrences.find(({ finding }) => finding.id === id);
    if (!vulnerability || !own)
      throw new CliError(Exit.failure, "bad_response", `the record of ${id} has another id`);
    planned.input.record ??= own.finding;
    if (options.skipsCovered && own.decision) {
      planned.repeat = { original: own.decision.on.finding, because: "triaged" };
      return;
    }
    planned.duplicates = rules.skipRepeats ? liveDuplicates(vulnerability, id) : [];
    const repeat = await filedDuplicate(planned.duplicates, read, options.inDoubt);
    if (repeat && isMatch && (repeat.because === "in doubt" || isMatch(repeat.original))) {
      // A filter selects the vulnerability, so push whichever of its findings has the ticket, or may have.
      planned.duplicates = planned.duplicates.map((other) =>
        other === repeat.original ? own.finding : other,
      );
      Object.assign(planned, {
        input: { ...planned.input, ...asSelected(repeat.original) },
        value: repeat.preview,
      });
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
    const original = planned.duplicates?.find(({ id }) => filing.has(id));
    if (original) planned.repeat = { original, because: "in this run" };
    else filing.add(planned.input.id);
  }
}
