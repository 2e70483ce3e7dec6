import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { secureSecret } from "../../../cli/steps/new-secret.ts";
import type { KeepInput } from "../../../cli/steps/secret-place.ts";
import { type CliError, toCliError } from "../../../errors.ts";
import { type BatchItem, outcomeOfFailure, runBatch } from "../../../http/batch.ts";
import type { Issued } from "../../../http/response.ts";
import type { ListView } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";
import { rotateCommand } from "./issuing.ts";
import { mayHaveRotated, type Rotation, rotate } from "./rotating.ts";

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
  const place = input.secretDir ? `are in the folder ${input.secretDir}` : "were given to --secret-cmd";
  const where = items.some(({ value }) => value) ? `. The new secrets ${place}` : "";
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

  const [failed, ...waiting] = items
    .filter(({ error }) => error)
    .map(({ input: { id }, error }) => ({ id, error }));
  if (!failed) return;
  const error = toCliError(failed.error);
  const ids = waiting.map(({ id }) => id);
  const goOn = (some: string[]): string => rotateCommand(session, some, input);
  const message = `${error.message}${ids.length > 0 ? `. The ${plural(ids.length, "webhook")} after it kept ${ids.length > 1 ? "their secrets" : "its secret"}` : ""}`;
  if (error.code !== "secret_not_delivered") {
    const isOwnFix = error.details.fix && !mayHaveRotated(error);
    throw error.with({ message, fix: isOwnFix ? error.details.fix : goOn([failed.id, ...ids]) });
  }
  throw error.with({
    message,
    fix: `${error.details.fix}${ids.length > 0 ? `. Go on with: ${goOn(ids)}` : ""}`,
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
