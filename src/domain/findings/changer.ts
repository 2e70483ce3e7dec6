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
import { movesIn, timelineOf } from "../vulnerabilities/timeline.ts";
import { Snoozer } from "./snooze.ts";

/** Makes one change to any number of findings. `until` is the end of a snooze. */
export class Changer {
  readonly #snoozer: Snoozer | undefined;

  constructor(
    private readonly api: Api,
    private readonly changes: FindingChanges,
    until?: number,
  ) {
    this.#snoozer = until === undefined ? undefined : new Snoozer(api, changes, until);
  }

  async change(id: string): Promise<Finding> {
    if (this.#snoozer) return this.#snoozer.snooze(id);
    const { api, changes } = this;
    const before = await readBefore(api, (reader) => getFinding(reader, id));
    if (!before || !(await this.#hasOutgrownDecision(before))) return updateFinding(api, id, changes, before);
    // The platform records no change to a status that stays the same, so the decision would keep its old date.
    return updateFinding(api, id, changes, await updateFinding(api, id, { status: "open" }, before));
  }

  /** Whether it has this status already, and is open all the same because a scan has raised it since. */
  async #hasOutgrownDecision(finding: Finding): Promise<boolean> {
    const { api, changes } = this;
    const { status } = finding;
    if (status !== changes.status || !isDismissal(status)) return false;
    const history = await peekHistory(api, finding.id);
    return !!timelineOf(finding, history && movesIn(history), api.options.clock.now()).isRaised;
  }
}
