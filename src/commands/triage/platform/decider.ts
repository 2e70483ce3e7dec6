import { type Finding, getFinding, isDismissal, isResolvedStatus } from "../../../api/findings.ts";
import type { Session } from "../../../cli/session.ts";
import { changer } from "../../../domain/findings/changer.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { mayBeWorse } from "../../../domain/findings/severity.ts";
import { toDecide } from "../../../domain/vulnerabilities/decisions.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit, fixIfUnknown } from "../../../errors.ts";
import { distinct } from "../../../input/grouping.ts";
import { textOf } from "../../../terminal/view.ts";
import type { Decision } from "../screen/state.ts";

interface Touched {
  /** As it was just before this run first changed it. */
  original: Finding;
  /** Each status that this run has sent, whether or not an answer came. */
  sent: Set<unknown>;
}

/** Gives one vulnerability a decision, or takes it back. Call `set` only once the call before it has ended. */
export class Decider {
  readonly #touched = new Map<string, Touched>();

  constructor(
    private readonly session: Session,
    private readonly vulnerability: Vulnerability,
  ) {}

  async set(decision: Decision | undefined): Promise<void> {
    const { api, command } = this.session;
    const needed = decision ? toDecide(this.vulnerability.open, decision.status) : [];
    const rows = distinct([
      ...needed.map(({ finding }) => finding),
      ...[...this.#touched.values()].map(({ original }) => original),
    ]);
    // All are read before any is changed, so that a refusal here leaves none half done.
    const pairs = await Promise.all(rows.map(async (row) => ({ row, now: await getFinding(api, row.id) })));
    for (const { row, now } of pairs) this.#requireUnchanged(row, now, decision);

    for (const { now } of pairs) {
      const touched = this.#touched.get(now.id) ?? { original: now, sent: new Set() };
      const { until, ...changes } = decision ?? restoring(touched.original, now);
      if (!decision && (now.status === changes.status || isUntouched(now, touched))) continue;
      this.#touched.set(now.id, touched);
      touched.sent.add(changes.status);
      await changer(api, changes, until)(now.id, now).catch(fixIfUnknown(command("vulns", "get", now.id)));
    }
  }

  /** The screen may be hours old, and must not overrule what it has not shown. */
  #requireUnchanged(row: Finding, now: Finding, decision?: Decision): void {
    const isOurs = now.status === row.status || !!this.#touched.get(row.id)?.sent.has(now.status);
    const isRaised = isDismissal(decision?.status) && mayBeWorse(now.severity, this.vulnerability.severity);
    const change = !isOurs && isResolvedStatus(now.status) ? now.status : isRaised && now.severity;
    if (!change) return;
    throw new CliError(
      Exit.failure,
      "changed_meanwhile",
      `${nameOf(row)} has become ${textOf(change)} since the queue was read`,
      {
        fix: this.session.command("vulns", "get", row.id),
      },
    );
  }
}

const isUntouched = (now: Finding, { original }: Touched): boolean =>
  now.status === original.status &&
  now.status_changed_at === original.status_changed_at &&
  now.snoozed_until === original.snoozed_until;

/** A finding of an open vulnerability may have a decision that has lapsed. Sent again, that would be a new one. */
function restoring(original: Finding, now: Finding): { status: string; note?: string; until?: undefined } {
  const note =
    now.status_note === original.status_note ? undefined : textOf(original.status_note) || "Undone";
  return { status: isResolvedStatus(original.status) ? "open" : textOf(original.status), note };
}
