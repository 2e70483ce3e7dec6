import { listProviders, type Provider } from "../../../api/tickets.ts";
import type { Parsed } from "../../../cli/input.ts";
import { asSelected } from "../../../domain/findings/selection.ts";
import { settleDestination, type TARGET_FLAGS } from "../../../domain/tickets/flags.ts";
import { planTickets } from "../../../domain/tickets/plan.ts";
import { dueIn, type Pushed } from "../../../domain/tickets/pusher.ts";
import { carryOut, checkRepeats } from "../../../domain/tickets/steps.ts";
import { previewCard } from "../../../domain/tickets/views/card.ts";
import { pushNote } from "../../../domain/tickets/views/table.ts";
import { cachedReader } from "../../../domain/vulnerabilities/flags.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit } from "../../../errors.ts";
import { throwIfAnyFailed } from "../../../http/batch.ts";
import { ticketKeyIn } from "../../../input/reference.ts";
import { textOf } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import { type Item, NO_ASSET, type Outcome, type TicketPlan } from "../screen/state.ts";
import type { Link } from "./link.ts";

/** The steps of `tickets push`, with the screen in place of its questions. */
export class Ticketing {
  readonly #pushes = new WeakMap<TicketPlan, () => Promise<Pushed[]>>();

  constructor(
    private readonly link: Link,
    private readonly input: Parsed<typeof TARGET_FLAGS>,
  ) {}

  /** The plan, or the trackers that a person must first choose from. */
  async preview(items: Item[], chosen?: Provider): Promise<TicketPlan | Provider[]> {
    const { context, session, rules, reads: api, vulnerabilities } = this.link;
    const { input } = this;
    const named = chosen ?? input.provider ?? context.preferences.get("provider")?.value;
    const providers = named ? [named] : await listProviders(api);
    const [provider] = providers;
    if (providers.length > 1) return providers;
    if (!provider)
      throw new CliError(
        Exit.failure,
        "no_provider",
        "this workspace is connected to neither Jira nor Linear",
      );

    const destination = await settleDestination(context, api, { ...input, provider });
    const check = { target: destination.target, rules, skipsCovered: true };
    const selection = items.map((item) => {
      const vulnerability = vulnerabilities.get(item) as Vulnerability;
      const isUnattributed = item.tags.includes(NO_ASSET);
      return {
        ...asSelected(vulnerability.newest.finding),
        vulnerability,
        isUnattributed,
        isMatch: () => true,
      };
    });
    const plannedAt = context.clock.now();
    const planned = await planTickets(api, selection, check.target);
    await checkRepeats(context, cachedReader(context, api), planned, check);
    if (planned.every(({ error }) => error)) throwIfAnyFailed(planned, "previews");

    const modes = dueIn(planned, undefined).flatMap(({ repeat, value }) => (repeat ? [] : value?.mode));
    const creates = modes.filter((mode) => mode === "create").length;
    const plan = {
      provider,
      cards: planned.map((one) => previewCard(one, destination)),
      creates,
      updates: modes.length - creates,
    };
    this.#pushes.set(plan, () =>
      carryOut(context, session, planned, { ...check, plannedAt, isApproved: true }),
    );
    return plan;
  }

  /** One outcome for each vulnerability of the plan. Call it only once the push before it has ended. */
  async push(plan: TicketPlan): Promise<Outcome[]> {
    return ((await this.#pushes.get(plan)?.()) ?? []).map(outcomeOf);
  }
}

function outcomeOf(pushed: Pushed): Outcome {
  const { planned, outcome, url, error } = pushed;
  const fix = "preview it again, which shows whether it has a ticket";
  if (error) return { error: error.exit === Exit.unknownOutcome ? error.with({ fix }) : error };
  const why = pushNote(pushed);
  if (outcome === "skipped" && !url)
    return { error: new CliError(Exit.failure, "skipped", `skipped: ${why}`) };
  const key = ticketKeyIn(textOf(url)) ?? textOf(planned.value?.existing_ticket?.remote_ticket_id);
  return { name: key || "ticket", text: present([`${outcome} ${key || "a ticket"}`, why]).join(", ") };
}
