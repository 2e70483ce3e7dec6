import { listProviders } from "../../api/tickets.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import {
  prepareSelection,
  SELECTION_FLAGS,
  type SelectionInput,
} from "../../domain/findings/flags/selection.ts";
import type { Selected } from "../../domain/findings/selection.ts";
import { NOTHING_SELECTED } from "../../domain/findings/views/finding.ts";
import { settleDestination, storedNote, TARGET_FLAGS } from "../../domain/tickets/flags.ts";
import { type Planned, planTickets } from "../../domain/tickets/plan.ts";
import { checkRepeats } from "../../domain/tickets/steps.ts";
import { cachedReader, RULE_FLAGS, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { eachVulnerability } from "../../domain/vulnerabilities/search.ts";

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

/**
 * Asks for whatever the command line left out, and returns the function that makes the plan. `tickets push` acts on
 * the same plan that `tickets preview` shows.
 * - `previews`: findings that are named by id are not checked for repeats, unless a flag asks for that.
 * - `lists`: tickets are looked for even if a decision covers the finding, and in every provider unless one is named.
 */
export async function preparePlan(
  context: Context,
  input: SelectionInput & Partial<flag.Parsed<typeof TICKET_FLAGS>>,
  purpose: "pushes" | "previews" | "lists",
) {
  const { say, out, progress } = context;
  const session = await connect(context);
  const { api } = session;
  const isForAll = purpose === "lists" && !input.provider && !context.preferences.get("provider");
  const connected = isForAll ? await listProviders(api) : [];
  const destination = await settleDestination(context, api, {
    ...input,
    provider: input.provider ?? connected[0],
  });
  const targets = connected.length > 1 ? connected.map((provider) => ({ provider })) : [destination.target];
  // Other formats have it in the plan.
  if (out.isJson) for (const note of storedNote(destination)) say.line(note);
  const [reader, rules] = [cachedReader(context, api), rulesOf(context, input)];
  const select = await prepareSelection(context, api, input, eachVulnerability(reader, rules));

  // With --status, the user has asked for findings that have a decision.
  const check = { rules, skipsCovered: purpose !== "lists" && !input.status, onlyLists: purpose === "lists" };
  let selection: Selected[] | undefined;
  const makePlan = async (target = destination.target): Promise<Planned[]> => {
    const selected = selection ?? (await select());
    if (!selection && selected.length === 0 && out.listFormat !== "table") say.note(NOTHING_SELECTED);
    selection = selected;
    const plan = await progress.counting("Previewing", (report) =>
      planTickets(api, selected, target, report),
    );
    for (const planned of purpose === "lists" ? [] : plan) {
      const { isUnattributed, finding } = planned.input;
      if (isUnattributed && finding) planned.repeat = { original: finding, because: "unattributed" };
    }
    const isAsked = input.skipRepeats || input.carryTriage || input.match;
    const isPlain = purpose === "previews" && !isAsked && !selected[0]?.vulnerability;
    if (!isPlain) await checkRepeats(context, reader, plan, { ...check, target });
    return plan;
  };
  return { session, destination, targets, makePlan, check };
}
