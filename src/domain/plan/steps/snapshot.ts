import pLimit, { type LimitFunction } from "p-limit";
import type { PlainRecord } from "../../../api/records.ts";
import type { Api } from "../../../http/client.ts";
import { keptIn } from "../../../input/grouping.ts";
import type { Kind } from "../resources/kind.ts";

type List = (kind: Kind, parentId?: string) => Promise<PlainRecord[]>;

/** The platform at one moment. Each list and each detail is read once, when it is first needed. */
export class Snapshot {
  readonly #lists = new Map<string, Promise<PlainRecord[]>>();
  readonly #details = new Map<string, Promise<PlainRecord>>();
  readonly #limit: LimitFunction;
  /** After one read has failed, those that still wait their turn would only delay the error. */
  #failed: Promise<never> | undefined;

  constructor(
    readonly api: Api,
    private readonly read: List = (kind, parentId) => kind.list(api, parentId),
  ) {
    this.#limit = pLimit(api.options.concurrency);
  }

  list(kind: Kind, parentId?: string): Promise<PlainRecord[]> {
    const read = (): Promise<PlainRecord[]> => this.read(kind, parentId);
    return keptIn(this.#lists, `${kind.key} ${parentId}`, () => (parentId ? this.#inTurn(read) : read()));
  }

  /** A record of a list, with the fields that the list lacks. */
  async whole({ key, detail }: Kind, record: PlainRecord): Promise<PlainRecord> {
    if (!detail) return record;
    const read = async (): Promise<PlainRecord> => ({ ...(await detail(this.api, record.id)), ...record });
    return keptIn(this.#details, `${key} ${record.id}`, () => this.#inTurn(read));
  }

  #inTurn<T>(read: () => Promise<T>): Promise<T> {
    return this.#limit(
      () => this.#failed ?? read().catch((error: unknown) => (this.#failed ??= Promise.reject(error))),
    );
  }
}
