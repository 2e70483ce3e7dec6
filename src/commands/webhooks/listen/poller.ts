import { type Delivery, getWebhook, isEnabled } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import { connect } from "../../../cli/session.ts";
import { findRecord } from "../../../cli/steps/naming.ts";
import { parseEnvelope } from "../../../domain/webhooks/events.ts";
import { webhooks } from "../../../domain/webhooks/resources.ts";
import { CliError, Exit, interruption, isGone, toCliError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { NetworkError } from "../../../http/network-error.ts";
import { poll } from "../../../http/polling.ts";
import { textOf } from "../../../terminal/view.ts";
import { LogTail, POLL_EVERY_MS, readPayload } from "../log/reader.ts";
import { deliveryCount } from "../log/views.ts";
import { LiveSecrets, localSecret } from "../signing/secret-sources.ts";
import { signerFor } from "../signing/sender.ts";
import { EventSink, type SinkOptions } from "./sink.ts";

/** After this many failures, a delivery no longer keeps the later ones waiting. */
const MAX_BLOCKING_FAILURES = 3;
/** How often it is retried from then on. */
const RETRY_EVERY_MS = 10_000;
const WARN_OF_HANG_AFTER_MS = 15_000;

/** `listen` as a reader of a webhook's log, which needs no public address. */
export async function pollEvents(
  context: Context,
  options: SinkOptions,
  { webhook, since, secretFile }: { webhook: string; since?: number; secretFile?: string },
): Promise<void> {
  const session = await connect(context);
  const { api, command } = session;
  const { id, record } = await findRecord(context, api, webhooks.catalog, webhook);
  // Only forwarding signs anything.
  const sources = options.forwardTo ? [await localSecret(context, session, id, secretFile)] : [];
  const secrets = await LiveSecrets.open(context, sources);
  const sink = await EventSink.open(context, options);
  if (!isEnabled(record ?? (await getWebhook(api, id)))) {
    const fix = command("webhooks", "update", id, "--enable");
    context.say.warn(`${id} is disabled, so no new event will be logged`, fix);
  }

  // A spinner for every slow poll would only flicker.
  const poller = new Poller(context, api.with({ track: undefined }), id, secrets, sink);
  const tail = since === undefined ? await LogTail.atEnd(api, id) : new LogTail(id, since);
  const backlog = since === undefined ? [] : await tail.readNew(api);
  context.holdInterrupts();
  await sink.reportReady(`Reading the log of ${id}`, { webhook_id: id });
  await poller.run(tail, backlog);
}

interface Queued {
  row: Delivery;
  body?: Promise<Buffer | undefined>;
  failures: number;
  triedAt?: number;
  lastError?: string;
}

const nameOf = (row: Delivery): string => `${textOf(row.event_type)} ${row.id}`.trim();

/** During an outage, a proxy may answer anything, 404 too. */
const isRetryable = ({ exit, details }: CliError): boolean =>
  exit === Exit.temporary || exit === Exit.failure || (exit === Exit.notFound && !!details.isMisrouted);

/** Gives each delivery of a log to the sink, one at a time and oldest first, and retries those that fail. */
class Poller {
  readonly #queue = new Set<Queued>();
  readonly #payloads = { usable: 0, unusable: 0 };
  readonly #sign: ReturnType<typeof signerFor>;
  #isPlatformDown = false;

  constructor(
    private readonly context: Context,
    private readonly api: Api,
    private readonly webhookId: string,
    private readonly secrets: LiveSecrets,
    private readonly sink: EventSink,
  ) {
    this.#sign = signerFor(context);
  }

  /** Starts with `backlog`, which was read just now, and goes on until Ctrl-C or the sink is done. */
  async run(tail: LogTail, backlog: Delivery[]): Promise<void> {
    const { clock } = this.context;
    let readAt: number | undefined;
    // A clock that was set back must not stretch the wait.
    const pauseMs = (): number => Math.max(0, POLL_EVERY_MS - Math.max(0, clock.now() - (readAt ?? 0)));
    await poll(this.api, { pauseMs }, async () => {
      const rows = readAt === undefined ? backlog : await this.#read(tail);
      readAt = clock.now();
      for (const row of rows) this.#queue.add({ row, failures: 0 });
      await this.#drain();
      if (this.#isOver || this.#payloads.usable > 0) return this.#isOver;
      this.#requirePayloads(
        "if it keeps only recent payloads, leave out --since; otherwise put a tunnel in front of `webhooks listen`",
      );
      return false;
    });

    this.sink.finish();
    const left = this.sink.isDone
      ? []
      : [...this.#queue].filter(({ row }) => this.sink.wants(row.event_type));
    if (left[0]) {
      const fix = `to go on from there, run it again with --since ${textOf(left[0].row.created_at)}`;
      throw interruption(`stopped with ${deliveryCount(left.length)} not yet printed or forwarded`, fix);
    }
    this.#requirePayloads();
  }

  get #isOver(): boolean {
    return this.context.signal.aborted || this.sink.isDone;
  }

  #requirePayloads(fix?: string): void {
    const { unusable } = this.#payloads;
    const message = `skipped ${deliveryCount(unusable)} for which the log of ${this.webhookId} has no usable payload`;
    if (unusable > 0) throw new CliError(Exit.failure, "no_payload", message, { fix });
  }

  async #read(tail: LogTail): Promise<Delivery[]> {
    const { clock, say } = this.context;
    const noteOutage = (reason: string): void => {
      if (!this.#isPlatformDown) say.warn(`will keep trying, and miss nothing: ${reason}`);
      this.#isPlatformDown = true;
    };
    // The request's own retries take minutes, in which a hang would look like a quiet webhook.
    const cancel = clock.after(WARN_OF_HANG_AFTER_MS, () =>
      noteOutage(`the log has not been read for ${WARN_OF_HANG_AFTER_MS / 1000} s`),
    );
    try {
      const rows = await tail.readNew(this.api);
      if (this.#isPlatformDown) say.line("The platform answers again.");
      this.#isPlatformDown = false;
      return rows;
    } catch (thrown) {
      const error = toCliError(thrown);
      if (this.#isOver) return [];
      if (!isRetryable(error)) throw error;
      noteOutage(error.message);
      return [];
    } finally {
      cancel();
    }
  }

  /** The oldest delivery that keeps failing is tried before any later one, so the order holds if the target recovers. */
  async #drain(): Promise<void> {
    const { clock, concurrency } = this.api.options;
    const queue = [...this.#queue];
    const isBlocking = ({ failures }: Queued): boolean => failures < MAX_BLOCKING_FAILURES;
    let mayHaveRecovered = queue.some(isBlocking);
    for (const [at, one] of queue.entries()) {
      if (this.#isOver) return;
      const isDue = isBlocking(one) || Math.abs(clock.now() - (one.triedAt ?? 0)) >= RETRY_EVERY_MS;
      if (!isDue && !mayHaveRecovered) continue;
      for (const next of queue.slice(at, at + concurrency)) this.#prefetch(next);
      one.triedAt = clock.now();
      await this.#handle(one).then(
        () => this.#queue.delete(one),
        (error: unknown) => this.#noteFailure(one, toCliError(error)),
      );
      mayHaveRecovered = !this.#queue.has(one);
      if (!mayHaveRecovered && isBlocking(one)) return;
    }
  }

  #prefetch(one: Queued): void {
    if (one.body || !this.sink.wants(one.row.event_type)) return;
    one.body = readPayload(this.api, this.webhookId, one.row).catch((error: unknown) => {
      // A 404 is believed only on the last try, since the list may show a delivery before it can be read.
      if (isGone(error) && one.failures >= MAX_BLOCKING_FAILURES - 1) return undefined;
      one.body = undefined;
      throw isGone(error) ? toCliError(error).with({ exit: Exit.temporary }) : error;
    });
    // It may fail before it is awaited.
    one.body.catch(() => {});
  }

  async #handle({ row, body: payload }: Queued): Promise<unknown> {
    const { sink } = this;
    if (!sink.wants(row.event_type))
      return sink.reportSkipped("filtered", { id: row.id, event: textOf(row.event_type) });
    const body = await payload;
    const envelope = body && parseEnvelope(body);
    this.#payloads[envelope ? "usable" : "unusable"]++;
    if (!body) return this.#reject(row, "no_payload", "the log has no payload for it");
    if (!envelope)
      return this.#reject(row, "not_an_envelope", "its payload is not an event with id, event and data");
    if (!sink.wants(envelope.event)) return sink.reportSkipped("filtered", envelope);
    const isNew = await sink.handle(envelope, async (to) =>
      sink.forward(to, this.#sign(body, envelope, await this.secrets.first())),
    );
    return isNew || sink.reportSkipped("duplicate", envelope);
  }

  async #noteFailure(one: Queued, error: CliError): Promise<void> {
    if (this.#isOver) return;
    if (!isRetryable(error)) throw error;
    const message = `it could not be printed or forwarded, and will be tried again: ${error.message}`;
    if (error.message !== one.lastError) await this.#reject(one.row, "not_handled", message);
    one.lastError = error.message;
    // An unreachable target or platform does not count against this delivery: the next would fail too.
    if ((error instanceof NetworkError && !error.sent) || (this.#isPlatformDown && !one.body)) return;
    if (++one.failures !== MAX_BLOCKING_FAILURES) return;
    this.context.say.warn(
      `${nameOf(one.row)} keeps failing, so later events go first; it is still being tried`,
    );
  }

  #reject(row: Delivery, reason: string, message: string): Promise<unknown> {
    return this.sink.reportRejected(nameOf(row), { type: "rejected", reason, message, delivery_id: row.id });
  }
}
