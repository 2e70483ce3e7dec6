import pLimit, { type LimitFunction } from "p-limit";
import { type Finding, getFinding } from "../../api/findings.ts";
import { type Change, peekHistory } from "../../api/history.ts";
import { getScan, type Scan } from "../../api/scans.ts";
import { Exit, failedWith, ignoring, ignoringGone } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { keptIn } from "../../input/grouping.ts";
import { toJsonText } from "../../input/json.ts";

/** A detail with more text than this is read again when it is needed again, so that many never fill the memory. */
const MOST_KEPT_LENGTH = 256 * 1024;

/** What a list leaves out costs a request for each finding, so each detail and history is kept. */
export class Details {
  readonly #details = new Map<string, Promise<Finding>>();
  readonly #histories = new Map<string, Promise<Change[] | undefined>>();
  readonly #scans = new Map<unknown, Promise<Scan | undefined>>();
  readonly #limit: LimitFunction;
  /** After one failure the run has no result, so the requests that still wait are not sent. */
  #failure: unknown;

  constructor(readonly api: Api) {
    this.#limit = pLimit(api.options.concurrency);
  }

  /** The finding in full. A refusal is an error. */
  required({ id }: Finding): Promise<Finding> {
    return keptIn(this.#details, id, async () => {
      const detail = await this.#withLock(() => getFinding(this.api.quietly, id));
      if (toJsonText(detail).length > MOST_KEPT_LENGTH) this.#details.delete(id);
      return detail;
    });
  }

  /** The finding in full, or nothing if this credential may not see it. */
  of(finding: Finding): Promise<Finding | undefined> {
    return this.required(finding).catch(ignoring(Exit.notFound, Exit.denied));
  }

  /** Oldest first. Unset if this credential may not read it, or the platform keeps none. */
  history({ id }: Finding): Promise<Change[] | undefined> {
    return keptIn(this.#histories, id, () => this.#withLock(() => peekHistory(this.api, id)));
  }

  /** The scan that reported it. Unset if it has none, or that has been deleted. */
  async scan({ scan_id: id }: Finding): Promise<Scan | undefined> {
    return id ? keptIn(this.#scans, id, () => getScan(this.api, String(id)).catch(ignoringGone)) : undefined;
  }

  #withLock<T>(read: () => Promise<T>): Promise<T> {
    return this.#limit(async () => {
      if (this.#failure) throw this.#failure;
      return read().catch((error: unknown) => {
        if (!failedWith(error, Exit.notFound, Exit.denied)) this.#failure ??= error;
        throw error;
      });
    });
  }
}
