import { CliError, Exit, failedWith, reasonOf } from "../../errors.ts";
import type { Issued } from "../../http/response.ts";
import { toJsonText } from "../../input/json.ts";
import { reasonWithoutSecret, rescueAnswer, rescueSecret } from "../../secrets/recovery.ts";
import { noteSaved } from "../../storage/saved-files.ts";
import type { Env } from "../../system.ts";
import { inertJson, inertText } from "../../terminal/inert.ts";
import type { Detail } from "../../terminal/view.ts";
import type { Context } from "../context.ts";
import { type Handover, reserveFile } from "./secret-place.ts";

// The platform shows a new secret once. From the request on, every path here ends with it somewhere safe.

export interface SecretRequest {
  /** What the secret belongs to: "webhook". */
  noun: string;
  send(): Promise<Issued>;
  /** The error for an answer that was lost, after looking at what happened. */
  onLostAnswer(error: CliError): Promise<CliError>;
  /** Adds the derived fields to the record. */
  complete(record: Issued["record"]): Issued["record"];
  view(record: Issued["record"]): Detail;
  /** The secret is a text of several lines. */
  isLong?: boolean;
  /** The platform shows it again when asked. */
  canBeReadAgain?: boolean;
  /** Tells `--secret-cmd` whose secret it gets. */
  variables?(record: Issued["record"]): Env;
  /** Stores a copy in the account, or with `undefined` drops an outdated one. Resolves with the command that prints it. */
  keep?(record: Issued["record"], secret: string | undefined): Promise<string | undefined>;
}

/** Makes the request, hands its secret over, and shows the record. */
export async function obtainSecret(
  context: Context,
  handover: Handover,
  request: SecretRequest,
): Promise<Issued> {
  const { record, secret, done } = await secureSecret(context, handover, request);
  if (done) {
    context.say.done(`The secret was ${done}`);
    await context.out.record(record, request.view(record));
  }
  return { record, secret };
}

/** Makes the request and hands its secret over. Ctrl-C waits for both. `done` says where it went, unless to stdout. */
export async function secureSecret(
  context: Context,
  handover: Handover,
  request: SecretRequest,
): Promise<Issued & { done?: string }> {
  const { say, settings } = context;
  const { to, exclusive } = handover;
  await reserveFile(context, handover);
  context.holdInterrupts("Waiting for the answer, so that the secret is not lost.");
  const issued = await request.send().catch(async (error: unknown) => {
    if (!failedWith(error, Exit.unknownOutcome)) throw error;
    const explained = await request.onLostAnswer(error);
    const { unreadAnswer } = error.details;
    throw unreadAnswer ? await rescueAnswer(explained, unreadAnswer, settings.configFolder) : explained;
  });
  const [record, secret] = [request.complete(issued.record), issued.secret];

  let done: string | undefined;
  let miss: Miss | undefined;
  try {
    if (typeof to === "object") {
      const where = await to.put(secret, { id: record.id, variables: request.variables?.(record) });
      if (to.file) await noteSaved(settings.configFolder, to.file.path);
      done = where;
    } else miss = await print(context, to, { record, secret }, request);
  } catch (error) {
    miss = { why: reasonWithoutSecret(error) };
  }
  const printCopyCommand = await request
    .keep?.(record, exclusive ? undefined : secret)
    .catch((error: unknown) => {
      say.warn(`the account's copy of the secret was not updated: ${reasonOf(error)}`);
    });
  const label = `${request.noun} ${record.id ?? ""}`.trim();
  if (miss && !printCopyCommand) throw await rescueSecret(secret, label, miss.why, settings.configFolder);
  if (miss && !miss.isAsAsked) {
    const message = `the ${label} has a new secret, but it was not handed over (${miss.why}); the account keeps it`;
    throw new CliError(Exit.failure, "secret_not_delivered", message, { fix: printCopyCommand || undefined });
  }
  if (!done && !printCopyCommand && !request.canBeReadAgain)
    say.note("Store the secret now: it cannot be shown again.");
  return { record, secret, done };
}

/** Why a secret did not arrive. */
interface Miss {
  why: string;
  /** The user left it out, so nothing is wrong as long as a copy is kept. */
  isAsAsked?: boolean;
}

async function print(
  context: Context,
  how: "alone" | "in-record",
  { record, secret }: Issued,
  { view, isLong }: SecretRequest,
): Promise<Miss | undefined> {
  const { out, say, system, globals } = context;
  const detail = view(record);
  let text = secret;
  // A view would wrap the lines of a long secret, which people copy.
  if (how === "alone" || (isLong && !out.isFormatChosen)) {
    const { renderDetail } = await import("../../terminal/detail.ts");
    say.rendered(renderDetail(detail, context.screenOf(system.stderr)));
    if (system.stdout.isTTY) text = `${isLong ? inertText(secret) : secret}\n`;
  } else {
    text = await out.render({ ...record, secret }, [
      { ...detail, fields: [...detail.fields, ["Secret", secret, "id"]] },
    ]);
  }
  if (!(await out.write(text))) return { why: "stdout was closed" };
  // Where both streams go to one place, the next message must not run on from the secret.
  if (text === secret) say.note("");
  if (system.discardsStdout()) return { why: "stdout is discarded", isAsAsked: true };
  const forms = isLong ? [secret, inertText(secret), inertJson(toJsonText(secret))] : [secret];
  if (forms.some((form) => text.includes(form))) return undefined;
  return globals.jq
    ? { why: "--jq left it out", isAsAsked: true }
    : { why: "this format cannot show it as it is" };
}
