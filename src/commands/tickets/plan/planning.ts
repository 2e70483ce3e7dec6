import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { connect, type Session } from "../../../cli/session.ts";
import { prepareSelection, SELECTION_FLAGS } from "../../../domain/findings/flags/selection.ts";
import { NOTHING_SELECTED } from "../../../domain/findings/views/selection.ts";
import { cachedReader, RULE_FLAGS, rulesOf } from "../../../domain/vulnerabilities/flags.ts";
import type { Reader } from "../../../domain/vulnerabilities/reader.ts";
import { eachVulnerability } from "../../../domain/vulnerabilities/selection.ts";
import { PushLedger } from "../push/ledger.ts";
import { markRepeats } from "./live-ticket.ts";
import { repeatedId, repeatNote, unusualStatus } from "./notes.ts";
import { type Planned, planTickets } from "./plan.ts";
import { type Destination, settleDestination, storedNote, TARGET_FLAGS } from "./target.ts";

const { skipRepeats, carryTriage, match } = RULE_FLAGS;

export const TICKET_FLAGS = {
  ...TARGET_FLAGS,
  ...flag.section("Repeats", {
    ...RULE_FLAGS,
    ...flag.each({ skipRepeats, carryTriage, match }, () => ({
      scopes: [{ scope: "vulnerabilities:read" }],
    })),
  }),
  ...SELECTION_FLAGS,
};

export interface Planner {
  session: Session;
  destination: Destination;
  /** Previews every selected finding. */
  makePlan(): Promise<Planned[]>;
  /** Looks at the vulnerabilities of a plan again, as scans and decisions may have come while a person read it. */
  recheck(plan: Planned[]): Promise<void>;
}

/**
 * Settles all that was left out. `tickets push` acts on the same plan that `tickets preview` shows.
 * - `previews`: named findings get the platform's own answer, unless a flag asks for more.
 * - `lists`: it looks for tickets, whatever has been decided.
 */
export async function preparePlan(
  context: Context,
  input: flag.Parsed<typeof TICKET_FLAGS>,
  purpose: "pushes" | "previews" | "lists",
): Promise<Planner> {
  const { say, out, progress } = context;
  const session = await connect(context);
  const { api } = session;
  const destination = await settleDestination(context, api, input);
  const { target } = destination;
  // Other formats have it in the plan.
  if (out.isJson) for (const note of storedNote(destination)) say.line(note);
  const [reader, rules] = [cachedReader(context, api), rulesOf(context, input)];
  const select = await prepareSelection(context, api, input, eachVulnerability(reader, rules));

  const mark = async (from: Reader, plan: Planned[]): Promise<void> => {
    if (!rules.skipRepeats && !rules.carryTriage) return;
    const options = {
      target,
      inDoubt: purpose === "lists" ? new Set<string>() : new PushLedger(context, api, target).inDoubt(),
      // --status asks for findings with a decision in so many words.
      skipsCovered: purpose !== "lists" && rules.carryTriage && !input.status,
    };
    await progress.during("Looking for their tickets", () => markRepeats(from, rules, plan, options));
  };
  const makePlan = async (): Promise<Planned[]> => {
    const selection = await select();
    if (selection.length === 0 && out.listFormat !== "table") say.note(NOTHING_SELECTED);
    const plan = await progress.counting("Previewing", (report) =>
      planTickets(api, selection, target, report),
    );
    for (const planned of purpose === "lists" ? [] : plan) {
      const { isStray, finding } = planned.input;
      if (isStray && finding) planned.repeat = { twin: finding, because: "stray" };
    }
    const isAsked = input.skipRepeats || input.carryTriage || input.match;
    const isPlain = purpose === "previews" && !isAsked && !selection[0]?.vulnerability;
    if (!isPlain) await mark(reader, plan);
    return plan;
  };
  const recheck = (plan: Planned[]): Promise<void> => {
    for (const { input } of plan) Object.assign(input, { vulnerability: undefined, isMatch: undefined });
    return mark(cachedReader(context, api), plan);
  };
  return { session, destination, makePlan, recheck };
}

export function previewJson(planned: Planned): object {
  const { input, value, error, repeat, likeness } = planned;
  const { title, display_number } = input.record ?? {};
  const skip = repeat && {
    action: "skip",
    repeats: repeatedId(planned, repeat),
    ticket_url: repeat.preview?.existing_ticket?.ticket_url ?? null,
  };
  return {
    ...value,
    vulnerability_id: input.id,
    display_number,
    title,
    status: unusualStatus(planned),
    unattributed: input.isStray,
    ...(skip ?? { probably_repeats: likeness?.kind === "probable" ? likeness.twin?.id : undefined }),
    reason: repeatNote(planned),
    error,
    dependencies_left_out: input.lacksDependencies,
  };
}
