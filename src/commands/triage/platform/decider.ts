import { type Finding, getFinding, isDismissal, isResolvedStatus } from "../../../api/findings.ts";
import type { Session } from "../../../cli/session.ts";
import { changer } from "../../../domain/findings/changer.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { mayBeWorse } from "../../../domain/findings/severity.ts";
import { toDecide } from "../../../domain/vulnerabilities/decisions.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit, fixIfUnknown, toCliError } from "../../../errors.ts";
import { distinct } from "../../../input/grouping.ts";
import { timeOf } from "../../../input/time.ts";
import { textOf } from "../../../terminal/view.ts";
import type { Decision } from "../screen/state.ts";

interface Touched {
  /** As it was just before this run first changed it. */
  original: Finding;
  /** Its status as far as this run knows. After a write without an answer there are two. */
  statuses: unknown[];
}

/** The decision that resolves a vulnerability, in the screen's terms. */
export function decisionIn({ decision }: Vulnerability): Decision | undefined {
  const finding = decision?.on.finding;
  return finding && { status: finding.status as Decision["status"], until: timeOf(finding.snoozed_until) };
}

export function changedMeanwhile({ command }: Session, finding: Finding, now: unknown): CliError {
  const message = `${nameOf(finding)} has become ${textOf(now)} since the queue was read`;
  return new CliError(Exit.failure, "changed_meanwhile", message, {
    fix: command("vulns", "get", finding.id),
  });
}

/** Gives one vulnerability a decision, or takes it back. Call `set` only once the call before it has ended. */
export class Decider {
  /** The last decision that this run has made in full. */
  saved: Decision | undefined;
  readonly #touched = new Map<string, Touched>();

  constructor(
    private readonly session: Session,
    readonly vulnerability: Vulnerability,
  ) {}

  /** It changes all the findings that need it, or none. */
  async set(decision: Decision | undefined): Promise<void> {
    const { decision: theirs, newest } = this.vulnerability;
    if (theirs) throw changedMeanwhile(this.session, newest.finding, theirs.on.status);
    const changed: string[] = [];
    try {
      await this.#apply(decision, changed);
      this.saved = decision;
    } catch (thrown) {
      const error = toCliError(thrown);
      if (changed.length === 0) throw error;
      await this.#apply(this.saved, []).catch(() => {
        throw error.with({
          exit: Exit.unknownOutcome,
          message: `only ${changed.join(", ")} changed: ${error.message}`,
        });
      });
      throw error;
    }
  }

  /** `changed` gets the name of each finding as its change is confirmed. */
  async #apply(decision: Decision | undefined, changed: string[]): Promise<void> {
    const { api, command } = this.session;
    const needed = (decision ? toDecide(this.vulnerability.open, decision.status) : []).map(
      ({ finding }) => finding,
    );
    const rows = distinct([...needed, ...[...this.#touched.values()].map(({ original }) => original)]);
    const pairs = await Promise.all(rows.map(async (row) => ({ row, now: await getFinding(api, row.id) })));
    for (const { row, now } of pairs) this.#requireUnchanged(row, now, decision);

    for (const { now } of pairs) {
      const { original = now } = this.#touched.get(now.id) ?? {};
      const { until, ...changes } = decision ?? restoring(original, now);
      if (!decision && (now.status === changes.status || isUnchanged(now, original))) continue;
      this.#touched.set(now.id, { original, statuses: [now.status, changes.status] });
      await changer(api, changes, until)(now.id, now).catch(fixIfUnknown(command("vulns", "get", now.id)));
      this.#touched.set(now.id, { original, statuses: [changes.status] });
      changed.push(nameOf(now));
    }
  }

  /** The screen may be hours old, and must not overrule what it has not shown. */
  #requireUnchanged(row: Finding, now: Finding, decision?: Decision): void {
    const { statuses = [row.status] } = this.#touched.get(row.id) ?? {};
    if (isResolvedStatus(now.status) && !statuses.includes(now.status))
      throw changedMeanwhile(this.session, row, now.status);
    if (isDismissal(decision?.status) && mayBeWorse(now.severity, this.vulnerability.severity))
      throw changedMeanwhile(this.session, row, now.severity);
  }
}

const isUnchanged = (now: Finding, original: Finding): boolean =>
  ["status", "status_changed_at", "snoozed_until"].every((field) => now[field] === original[field]);

/** A finding of an open vulnerability may have a decision that has lapsed. Sent again, that would be a new one. */
function restoring(original: Finding, now: Finding): { status: string; note?: string; until?: undefined } {
  const note =
    now.status_note === original.status_note ? undefined : textOf(original.status_note) || "Undone";
  return { status: isResolvedStatus(original.status) ? "open" : textOf(original.status), note };
}
