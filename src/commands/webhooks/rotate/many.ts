import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { secureSecret } from "../../../cli/steps/new-secret.ts";
import type { KeepInput } from "../../../cli/steps/secret-place.ts";
import { type CliError, Exit, isGone } from "../../../errors.ts";
import { type BatchItem, outcomeOfFailure, runBatch } from "../../../http/batch.ts";
import type { Issued } from "../../../http/response.ts";
import type { ListView } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";
import { rotateCommand } from "../secret/issuing.ts";
import { mayHaveRotated, type Rotation, rotate } from "./one.ts";

type Item = BatchItem<Rotation, Issued["record"]>;

/** One at a time, and no further after a failure: what stopped one secret would most likely stop the next. */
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
  // Running the same line again would end secrets that may be in use by now.
  const isSettled = isGone(error) || error.code === "secret_not_delivered";
  const rest = isSettled ? waiting : [failed.id, ...waiting];
  const goOn = rest.length > 0 ? rotateCommand(session, rest, input) : undefined;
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
