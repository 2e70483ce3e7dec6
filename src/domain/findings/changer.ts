import {
  type Finding,
  type FindingChanges,
  getFinding,
  isDismissal,
  updateFinding,
} from "../../api/findings.ts";
import { peekHistory } from "../../api/history.ts";
import type { Api } from "../../http/client.ts";
import { readBefore } from "../../http/read-back.ts";
import { historyEntriesIn, timelineOf } from "../vulnerabilities/timeline.ts";
import { snoozer } from "./snooze.ts";

/** `known` is the finding as it is, where the caller has just read it. */
export type Changer = (id: string, known?: Finding) => Promise<Finding>;

/** Returns a function that makes these changes to a finding. `until` is the end of a snooze. */
export function changer(api: Api, changes: FindingChanges, until?: number): Changer {
  if (until !== undefined) return snoozer(api, changes, until);
  return async (id, known) => {
    let before = known ?? (await readBefore(api, (reader) => getFinding(reader, id)));
    // Setting the same status again would keep the decision's old date, so the finding is reopened first.
    if (before && before.status === changes.status && (await wasRaisedSinceDismissal(api, before)))
      before = await updateFinding(api, id, { status: "open" }, before);
    return updateFinding(api, id, changes, before);
  };
}

/** Such a finding counts as open, although its status says that it is dismissed. */
async function wasRaisedSinceDismissal(api: Api, finding: Finding): Promise<boolean> {
  if (!isDismissal(finding.status)) return false;
  const history = await peekHistory(api, finding.id);
  return !!timelineOf(finding, history && historyEntriesIn(history), api.options.clock.now()).isRaised;
}
