import { CliError, Exit, failedWith, reasonOf, usageError } from "../../errors.ts";
import { type Destination, fileDestination } from "../../features/secrets/destination.ts";
import {
  backUpUnlessOwn,
  reasonWithoutSecret,
  rescueAnswer,
  rescueSecret,
} from "../../features/secrets/recovery.ts";
import type { Api } from "../../http/client.ts";
import { readBefore, watch } from "../../http/read-back.ts";
import type { Issued } from "../../http/response.ts";
import type { Detail } from "../../terminal/view.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";

// The platform shows a new secret once. From the request on, every path here ends with it somewhere safe.

export const KEEP_FLAGS = flag.section("Where the secret goes", {
  secretFile: flag.file("Write the secret to this file (mode 0600), and nowhere else; - is stdout"),
  secretCmd: flag.text(
    "command",
    "Give the secret to this shell command on stdin, and keep it nowhere else",
    { conflicts: ["secretFile"] },
  ),
});

type KeepInput = flag.Parsed<typeof KEEP_FLAGS>;

/** The same flags again, for a command that we print. */
export function keepWords({ secretFile, secretCmd }: KeepInput): string[] {
  return secretFile ? ["--secret-file", secretFile] : secretCmd ? ["--secret-cmd", secretCmd] : [];
}

export interface Handover {
  /** A place of its own, stdout alone, or stdout within the record. */
  to: Destination | "alone" | "in-record";
  /** The user named the place, so no copy is kept. */
  exclusive: boolean;
}

/** Settles where the secret goes, and fails now for all that can be checked before the request. */
export async function planHandover(
  context: Context,
  input: KeepInput,
  { replace }: { replace: boolean },
): Promise<Handover> {
  return { to: await choosePlace(context, input, replace), exclusive: keepWords(input).length > 0 };
}

async function choosePlace(context: Context, input: KeepInput, replace: boolean): Promise<Handover["to"]> {
  const { out, say, settings, system, signal } = context;
  const { secretFile, secretCmd } = input;
  if (secretCmd) {
    const { commandDestination } = await import("../../features/secrets/command.ts");
    return commandDestination(secretCmd, { env: system.env, signal, onOutput: (text) => say.note(text) });
  }
  if (settings.columns && (secretFile ?? "-") === "-") {
    throw usageError(
      "--columns could leave out the new secret",
      "add --secret-file FILE or --secret-cmd COMMAND",
    );
  }
  if (secretFile === "-" && settings.format) {
    throw usageError(`--secret-file - and ${settings.format} output cannot share stdout`);
  }
  if (secretFile) return secretFile === "-" ? "alone" : fileDestination(secretFile, replace);
  if (settings.isCi && !out.isJson) {
    const fix = "add --secret-file FILE or --secret-cmd COMMAND, or --secret-file - to print it all the same";
    throw usageError("under CI the new secret would be printed into the log", fix);
  }
  return settings.format || system.stdout.isTTY ? "in-record" : "alone";
}

export interface SecretRequest {
  /** What has the secret: "webhook". */
  noun: string;
  send(): Promise<Issued>;
  /** The error for an answer that was lost, after looking at what happened. */
  onLostAnswer(error: CliError): Promise<CliError>;
  /** Adds the fields that we work out. */
  complete(record: Issued["record"]): Issued["record"];
  view(record: Issued["record"]): Detail;
  /** Stores a copy in the account, or with `undefined` drops an outdated one. Resolves with the command that prints it. */
  keep?(record: Issued["record"], secret: string | undefined): Promise<string | undefined>;
}

/** Keeps other runs away from the secret's file until this one ends, and checks it again after any wait. */
export async function reserveFile(context: Context, { to }: Handover): Promise<void> {
  if (typeof to !== "object" || !to.file) return;
  await context.takeTurn(to.file.path, `writing ${to.file.path}`);
  await to.file.check();
}

/**
 * A rotation replaces its file, which by a slip may hold some other secret than the one that starts with `prefix`.
 * That is saved. Resolves with the content that is not.
 */
export async function backUpOtherSecret(
  { say, settings }: Context,
  { secretFile = "-" }: KeepInput,
  prefix: unknown,
): Promise<Buffer | undefined> {
  if (secretFile === "-") return undefined;
  const { own, copy } = await backUpUnlessOwn(secretFile, prefix, settings.configFolder);
  if (copy) say.warn(`${secretFile} does not hold the current secret, so its content is kept in ${copy}`);
  return own;
}

/** Makes the request and hands its secret over. Ctrl-C waits for both. */
export async function obtainSecret(
  context: Context,
  handover: Handover,
  request: SecretRequest,
): Promise<Issued> {
  const { out, say, settings } = context;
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

  const miss = await deliver(context, to, { record, secret }, request.view(record));
  const keptBy = await request.keep?.(record, exclusive ? undefined : secret).catch((error: unknown) => {
    say.warn(`the account's copy of the secret was not updated: ${reasonOf(error)}`);
  });
  const label = `${request.noun} ${record.id ?? ""}`.trim();
  if (miss && !keptBy) throw await rescueSecret(secret, label, miss.why, settings.configFolder);
  if (miss && !miss.isAsAsked) {
    const message = `the ${label} has a new secret, but it was not handed over (${miss.why}); the account keeps it`;
    throw new CliError(Exit.failure, "secret_not_delivered", message, { fix: keptBy || undefined });
  }
  if (typeof to === "object") {
    say.done(`The secret was ${to.done}`);
    await out.record(record, request.view(record));
  } else if (!keptBy) {
    say.note("Store the secret now: it cannot be shown again.");
  }
  return { record, secret };
}

/** Why a secret did not arrive. */
interface Miss {
  why: string;
  /** The user left it out, so nothing is wrong as long as a copy is kept. */
  isAsAsked?: boolean;
}

async function deliver(
  context: Context,
  to: Handover["to"],
  issued: Issued,
  detail: Detail,
): Promise<Miss | undefined> {
  try {
    if (typeof to !== "object") return await print(context, to, issued, detail);
    await to.put(issued.secret);
    return undefined;
  } catch (error) {
    return { why: reasonWithoutSecret(error) };
  }
}

async function print(
  context: Context,
  how: "alone" | "in-record",
  { record, secret }: Issued,
  detail: Detail,
): Promise<Miss | undefined> {
  const { out, say, system, globals } = context;
  let text = secret;
  if (how === "alone") {
    const { renderDetail } = await import("../../terminal/detail.ts");
    say.rendered(renderDetail(detail, context.screenOf(system.stderr)));
    if (system.stdout.isTTY) text += "\n";
  } else {
    text = await out.render({ ...record, secret }, [
      { ...detail, fields: [...detail.fields, ["Secret", secret, "id"]] },
    ]);
  }
  if (!(await out.write(text))) return { why: "stdout was closed" };
  // Where both streams go to one place, the next message must not run on from the secret.
  if (text === secret) say.note("");
  if (system.discardsStdout()) return { why: "stdout is discarded", isAsAsked: true };
  if (text.includes(secret)) return undefined;
  return globals.jq
    ? { why: "--jq left it out", isAsAsked: true }
    : { why: "this format cannot show it as it is" };
}

/**
 * Notes what exists before a create, so that after a lost answer the new record is not mistaken for an
 * older one of the same name. Resolves with the function that looks for it.
 */
export async function watchForNew<T extends { id: string }>(
  api: Api,
  read: (api: Api) => Promise<T[]>,
  matches: (record: T) => boolean,
): Promise<() => Promise<T | undefined>> {
  const before = await readBefore(api, read);
  const madeIn = (records: T[] = []): T[] =>
    records.filter((record) => matches(record) && !before?.some(({ id }) => id === record.id));
  // Of two new ones, either may be another run's.
  const confirm =
    before && (await watch(api, { before, read, shows: (records) => madeIn(records).length === 1 }));
  return async () => madeIn(await confirm?.())[0];
}
