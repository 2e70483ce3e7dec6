import { createHash } from "node:crypto";
import type { Delivery } from "../../../api/webhooks.ts";
import { Exit } from "../../../errors.ts";
import { type BatchOptions, runBatch, stopsBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { asRecord, isRecord, parseJson, toJsonText } from "../../../input/json.ts";
import { readPayload } from "../log/reader.ts";

/** After this many payloads in a row could not be read, no more are requested. */
const MAX_FAILURES_IN_A_ROW = 5;

/** What tells one event from another. A resend repeats the payload, though perhaps with a new id. */
export interface Fingerprint {
  id: unknown;
  /** A hash of the whole payload except its id. */
  whole: string;
  /** A hash of the event's name and data only. */
  content: string;
}

/** The same value, in a form that does not depend on the order of keys. */
const sorted = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  const names = Object.keys(value).sort();
  return { fields: names.map((name) => [name, sorted(value[name])]) };
};

const hashOf = (value: unknown): string =>
  createHash("sha256")
    .update(toJsonText(sorted(value)))
    .digest("base64");

function fingerprintOf(body: Buffer | undefined): Fingerprint | undefined {
  const { id, event, data, ...rest } = asRecord(body && parseJson(body.toString()));
  // Without data, all payloads would look alike.
  if (Object.keys(asRecord(data)).length === 0) return undefined;
  const content = hashOf([event, data]);
  // Without a time, only the id tells a resend from the same thing happening again.
  return { id, content, whole: content + hashOf(rest.created_at ? rest : [id ?? crypto.randomUUID()]) };
}

/** The fingerprints of one webhook's deliveries. Each payload is read at most once. */
export class Fingerprints {
  readonly #known = new Map<string, Fingerprint | undefined>();

  constructor(private readonly webhookId: string) {}

  /** Unset if the payload has not been read, or the log has none. */
  of({ id }: Delivery): Fingerprint | undefined {
    return this.#known.get(id);
  }

  /** A payload that cannot be read counts as missing. Only what ends the whole run is thrown. */
  async read(api: Api, rows: Delivery[], onProgress?: BatchOptions["onProgress"]): Promise<void> {
    let failures = 0;
    const stopsAt: BatchOptions["stopsAt"] = ({ exit }) =>
      exit === Exit.temporary && ++failures >= MAX_FAILURES_IN_A_ROW;
    const unread = rows.filter(({ id }) => !this.#known.has(id));
    const { concurrency } = api.options;
    const items = await runBatch(unread, { concurrency, onProgress, stopsAt }, async (row) => {
      this.#known.set(row.id, fingerprintOf(await readPayload(api, this.webhookId, row)));
      failures = 0;
    });
    const fatal = items.find(({ error }) => error && stopsBatch(error))?.error;
    if (fatal) throw fatal;
  }
}
