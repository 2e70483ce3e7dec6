import { getWebhook, rotateWebhookSecret } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { type obtainSecret, secureSecret } from "../../../cli/steps/new-secret.ts";
import {
  backUpOtherSecret,
  type Handover,
  type KeepInput,
  reserveFile,
} from "../../../cli/steps/secret-place.ts";
import { rotationOf } from "../../../domain/webhooks/pending.ts";
import { rotateCommand, secretRequest } from "../../../domain/webhooks/steps/issuing.ts";
import { SecretLedger } from "../../../domain/webhooks/steps/ledger.ts";
import { type CliError, Exit, isGone, toCliError } from "../../../errors.ts";
import { type BatchItem, outcomeOfFailure, runBatch } from "../../../http/batch.ts";
import { watch } from "../../../http/read-back.ts";
import type { Issued } from "../../../http/response.ts";
import type { ListView } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";

/** A webhook, and the checked destination of its next secret. */
export interface Rotation {
  id: string;
  url?: unknown;
  handover: Handover;
}

/** Whether a rotation that failed may have replaced the old secret all the same. */
export function mayHaveRotated(error: unknown): boolean {
  const { exit, code } = toCliError(error);
  return exit === Exit.unknownOutcome || code === "secret_not_delivered";
}

/** Rotates one secret. `obtain` decides whether the record is shown. */
export async function rotate(
  context: Context,
  session: Session,
  { id, handover }: Rotation,
  { input, obtain }: { input: KeepInput; obtain: typeof obtainSecret },
): Promise<Issued["record"]> {
  const { api } = session;
  // Held until the secret is stored: of two rotations at once, the later one must also be stored last.
  const locks = [await session.lock(`rotating the secret of ${id}`), await reserveFile(context, handover)];
  // An earlier rotation that takes effect after this one would invalidate the secret that we store.
  const ledger = new SecretLedger(context, api, "optional");
  const before = await ledger.getAfterPendingRotations(id);
  await backUpOtherSecret(context, handover, before?.secret_prefix);
  const confirm =
    before &&
    (await watch(api, {
      before,
      read: (reader) => getWebhook(reader, id),
      shows: (now, earlier) => now.secret_prefix !== earlier.secret_prefix,
    }));
  const onLostAnswer = async (error: CliError): Promise<CliError> => {
    const message = (await confirm?.())
      ? `the secret of ${id} was rotated, but the answer with the new one was lost`
      : error.message;
    return error.with({ message, fix: rotateCommand(session, [id], input) });
  };
  const { record } = await ledger.during(rotationOf(id, before), () =>
    obtain(context, handover, {
      ...secretRequest(context, session, { heading: "Rotated the secret of", url: before?.url }),
      send: () => rotateWebhookSecret(api, id),
      onLostAnswer,
    }),
  );
  for (const unlock of locks) unlock?.();
  return record;
}

type Item = BatchItem<Rotation, Issued["record"]>;

/** Rotates one at a time, and stops at a failure: what stopped one would most likely stop the next. */
export async function rotateMany(
  context: Context,
  session: Session,
  rotations: Rotation[],
  { input, sayHowToRecover }: { input: KeepInput; sayHowToRecover(ids: string[]): void },
): Promise<void> {
  const { out, progress } = context;
  context.holdInterrupts("Finishing the rotation that is under way, so that its secret is not lost.");
  const items = await progress.counting("Rotating", (onProgress) =>
    runBatch(rotations, { concurrency: 1, onProgress, stopsAt: () => true }, (rotation) =>
      rotate(context, session, rotation, { input, obtain: secureSecret }),
    ),
  );
  const place = input.secretDir ? `is in the folder ${input.secretDir}` : "was given to --secret-cmd";
  const where = items.some(({ value }) => value) ? `. Each secret that arrived ${place}` : "";
  const summary = [`${tally(items.map(outcomeOf)).join(", ")}${where}`];
  await out.list(items, { columns: COLUMNS, summary }, (item: Item) => ({
    id: item.input.id,
    url: item.input.url,
    ...item.value,
    outcome: outcomeOf(item),
    error: errorOf(item),
  }));
  const ended = items.filter((item) => item.value ?? mayHaveRotated(errorOf(item)));
  sayHowToRecover(ended.map((item) => item.input.id));

  const at = items.findIndex(({ error }) => error);
  const { error, input: failed } = items[at] ?? {};
  if (!error || !failed) return;
  const waiting = items.slice(at + 1).map((item) => item.input.id);
  const kept = waiting.length > 1 ? "their secrets" : "its secret";
  const cause = error.message.includes(failed.id) ? error.message : `${failed.id}: ${error.message}`;
  const message = `${cause}${waiting.length > 0 ? `. The ${plural(waiting.length, "webhook")} after it kept ${kept}` : ""}`;
  // Running the same line again would replace secrets that may be in use by now.
  const isSettled = isGone(error) || error.code === "secret_not_delivered";
  const rest = isSettled ? waiting : [failed.id, ...waiting];
  const goOn = rest.length > 0 ? rotateCommand(session, rest, input) : undefined;
  // After these failures, the command that rotates the rest is the whole fix.
  const needsNoMore = [Exit.temporary, Exit.unknownOutcome, Exit.notFound].some(
    (exit) => exit === error.exit,
  );
  const first = needsNoMore ? undefined : error.details.fix;
  const isWholeLineLeft = at === 0 && !isSettled;
  throw error.with({
    message,
    fix: first && goOn && !isWholeLineLeft ? `${first}. Then go on with: ${goOn}` : (first ?? goOn),
  });
}

const errorOf = ({ error, started }: Item): CliError | undefined => (started ? error : undefined);

function outcomeOf({ error, started }: Item): string {
  return error ? outcomeOfFailure(error, started) : "rotated";
}

const COLUMNS: ListView<Item>["columns"] = [
  { header: "ID", value: ({ input }) => input.id, kind: "id" },
  { header: "Outcome", value: outcomeOf, kind: "state" },
  { header: "URL", value: ({ input, value }) => value?.url ?? input.url, kind: "url" },
  { header: "Error", value: (item) => errorOf(item)?.message, optional: true },
];
