import { createHash } from "node:crypto";
import type { Delivery } from "../../../api/webhooks.ts";
import { Exit } from "../../../errors.ts";
import { type BatchOptions, runBatch, stopsBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { isRecord, parseJson, toJsonText } from "../../../input/json.ts";
import { readPayload } from "../log/payload.ts";

/** After this many payloads in a row that the platform could not give, no more are asked for. */
const PATIENCE = 5;

/** What tells one event from another. A resend repeats the payload, though perhaps with a new id. */
export interface Print {
  id: unknown;
  /** Of all but the id. */
  whole: string;
  /** Of the event's name and data alone. */
  content: string;
}

const sorted = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  return {
    fields: Object.keys(value)
      .sort()
      .map((name) => [name, sorted(value[name])]),
  };
};

const hashOf = (value: unknown): string =>
  createHash("sha256")
    .update(toJsonText(sorted(value)))
    .digest("base64");

function printOf(body: Buffer | undefined): Print | undefined {
  const payload = body && parseJson(body.toString());
  // Without data, all payloads would look alike.
  if (!isRecord(payload) || !isRecord(payload.data) || Object.keys(payload.data).length === 0)
    return undefined;
  const { id, event, data, ...rest } = payload;
  const content = hashOf([event, data]);
  // Without a time, only the id tells a resend from the same thing happening again.
  return { id, content, whole: content + hashOf(rest.created_at ? rest : [id ?? crypto.randomUUID()]) };
}

/** The prints of one webhook's deliveries. Each payload is read at most once. */
export class Prints {
  readonly #known = new Map<string, Print | undefined>();

  constructor(private readonly webhookId: string) {}

  /** Unset if the payload has not been read, or the log has none. */
  of({ id }: Delivery): Print | undefined {
    return this.#known.get(id);
  }

  /** A payload that cannot be read counts as missing. Only what ends the whole run is thrown. */
  async read(api: Api, rows: Delivery[], onProgress?: BatchOptions["onProgress"]): Promise<void> {
    let failures = 0;
    const stopsAt: BatchOptions["stopsAt"] = ({ exit }) => exit === Exit.temporary && ++failures >= PATIENCE;
    const unread = rows.filter(({ id }) => !this.#known.has(id));
    const { concurrency } = api.options;
    const items = await runBatch(unread, { concurrency, onProgress, stopsAt }, async (row) => {
      this.#known.set(row.id, printOf(await readPayload(api, this.webhookId, row)));
      failures = 0;
    });
    const fatal = items.find(({ error }) => error && stopsBatch(error))?.error;
    if (fatal) throw fatal;
  }
}
