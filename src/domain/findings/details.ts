import pMap from "p-map";
import { type Finding, getFinding } from "../../api/findings.ts";
import { Exit, ignoring } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { keptIn } from "../../input/grouping.ts";

/** The fields that a list leaves out cost a request for each finding, so each is read at most once. */
export class Details {
  readonly #read: Map<string, Promise<Finding | undefined>>;

  /** Starts from what `earlier` has read, for a step that has another time limit. */
  constructor(
    readonly api: Api,
    earlier?: Details,
  ) {
    this.#read = new Map(earlier ? earlier.#read : []);
  }

  /** The finding in full, or nothing if this credential may not see it. */
  of({ id }: Finding): Promise<Finding | undefined> {
    return keptIn(this.#read, id, () =>
      getFinding(this.api.quietly, id).catch(ignoring(Exit.notFound, Exit.denied)),
    );
  }

  /** The finding in full. A refusal is an error. */
  async required({ id }: Finding): Promise<Finding> {
    return (await this.#read.get(id)?.catch(() => undefined)) ?? getFinding(this.api, id);
  }

  /** Adds `field` to those rows that leave it out, and that need it. */
  async fill(rows: readonly Finding[], field: string, needs: (row: Finding) => boolean): Promise<Finding[]> {
    const filled = new Map<Finding, Finding>();
    await this.each(
      rows.filter((row) => needs(row) && !(field in row)),
      async (row) => filled.set(row, { ...row, [field]: (await this.of(row))?.[field] }),
    );
    return rows.map((row) => filled.get(row) ?? row);
  }

  /** Work that makes requests, side by side. */
  each<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
    return pMap(items, work, { concurrency: this.api.options.concurrency });
  }
}
