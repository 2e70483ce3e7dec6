import { nameOf } from "../../../domain/findings/reference.ts";
import { mayBeWorse } from "../../../domain/findings/severity.ts";
import { noteOf } from "../../../domain/vulnerabilities/views.ts";
import { textOf } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import type { Repeat } from "./live-ticket.ts";
import type { Planned } from "./plan.ts";

/** Why a finding is skipped, or how it stands to an earlier decision. */
export function repeatNote(
  { input: { record }, likeness, repeat: planned }: Planned,
  repeat = planned,
): string | undefined {
  if (!repeat) return record && likeness && noteOf({ finding: record, likeness });
  const { twin, because } = repeat;
  if (because === "stray") return "belongs to no asset; name it to push it";
  if (twin.id === record?.id) return `is ${textOf(twin.status)}; --no-carry-triage files it all the same`;
  return present([
    `repeats ${nameOf(twin)}`,
    because === "triaged" && `which is ${textOf(twin.status)}`,
    because === "in this run" && "filed in this run",
    because === "in doubt" && "whose push may still land",
    because !== "triaged" &&
      mayBeWorse(record?.severity, twin.severity) &&
      `rose from ${textOf(twin.severity)} to ${textOf(record?.severity)}`,
  ]).join(", ");
}

/** A finding's status, unless it is the usual one. */
export const unusualStatus = ({ input: { record } }: Planned): unknown =>
  record?.status === "open" ? undefined : record?.status;

/** For the field `repeats` in JSON. A finding that is skipped for its own status repeats nothing. */
export const repeatedId = ({ input }: Planned, repeat?: Repeat): string | undefined =>
  repeat?.twin.id === input.id ? undefined : repeat?.twin.id;
