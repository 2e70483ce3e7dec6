import type { TicketTarget } from "../../../api/tickets.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Traits } from "../../../cli/input.ts";
import { Details } from "../../../domain/findings/details.ts";
import { mayBeWorse } from "../../../domain/findings/severity.ts";
import { nameOf } from "../../../domain/findings/views/finding.ts";
import type { Match } from "../../../domain/vulnerabilities/fingerprints.ts";
import { matchFlag } from "../../../domain/vulnerabilities/views.ts";
import { unlessStopped } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { textOf } from "../../../terminal/view.ts";
import { markRepeats } from "./live-ticket.ts";
import type { Planned } from "./plan.ts";

export const LOOKS_FOR_TWINS: Traits = {
  scopes: [{ scope: "vulnerabilities:read" }],
  operations: ["GET /vulnerabilities", "GET /vulnerabilities/{vulnerabilityId}/history"],
};

export const REPEAT_FLAGS = flag.section("Repeats", {
  skipRepeats: flag.toggle(
    "Avoid duplicates: file no ticket for a finding whose repeat in another scan has one, or gets one now",
    LOOKS_FOR_TWINS,
  ),
  carryTriage: flag.toggle(
    "File no ticket for a repeat of a finding that is ignored, not_affected or still snoozed",
    LOOKS_FOR_TWINS,
  ),
  match: matchFlag({ needs: ["skipRepeats", "carryTriage"] }),
});

/** Why a finding is skipped, or what it may repeat. */
export function repeatNote(
  { input, probably, repeat: planned }: Planned,
  repeat = planned,
): string | undefined {
  if (!repeat) return probably && `probably ${nameOf(probably)}`;
  const { twin, because } = repeat;
  const hasRisen = mayBeWorse(input.record?.severity, twin.severity);
  return [
    `repeats ${nameOf(twin)}`,
    because === "triaged" && `which is ${textOf(twin.status)}`,
    because === "in this run" && "filed in this run",
    hasRisen && `rose from ${textOf(twin.severity)} to ${textOf(input.record?.severity)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Before a person files a scan without `--skip-repeats`. The push does not depend on it. */
export async function suggestSkipping(
  { say, progress }: Context,
  api: Api,
  plan: Planned[],
  target: TicketTarget,
): Promise<void> {
  const details = new Details(api.quietly);
  const count = async (match: Match): Promise<number> => {
    const copy = plan.map((planned) => ({ ...planned }));
    await markRepeats({ details, match }, copy, target, { skipRepeats: true, carryTriage: false });
    return copy.filter(({ repeat }) => repeat).length;
  };
  const counted = async (): Promise<number[]> => {
    const loose = await count("loose");
    return [loose && (await count("exact")), loose];
  };
  const [exact = 0, loose = 0] =
    (await progress.during("Looking for repeats", counted).catch(unlessStopped)) ?? [];
  if (loose === 0) return;
  const some = `${loose} of the new tickets ${loose === 1 ? "repeats a finding that has" : "repeat findings that have"} one`;
  say.warn(`${some} from another scan`, `add --skip-repeats${loose > exact ? " --match loose" : ""}`);
}
