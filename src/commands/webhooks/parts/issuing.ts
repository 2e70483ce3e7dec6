import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Session } from "../../../cli/session.ts";
import type { SecretRequest } from "../../../cli/steps/new-secret.ts";
import { KEEP_FLAGS, KEEP_HEADING, type KeepInput, keepWords } from "../../../cli/steps/secret-place.ts";
import { usageError } from "../../../errors.ts";
import { SecretLedger } from "../../../features/webhooks/lost-secrets.ts";
import { textOf } from "../../../terminal/view.ts";
import { keepInAccount } from "./kept-secret.ts";
import { webhookDetail, webhooks } from "./resource.ts";

// What `create`, `rotate` and `apply` have in common: each gets a secret that is shown once.

/** The places that can take the secrets of several webhooks. */
export const KEEP_EACH_FLAGS = flag.section(KEEP_HEADING, {
  secretDir: {
    ...flag.file("Write each secret to ID.secret in this folder (mode 0600), and nowhere else", {
      conflicts: ["secretCmd"],
    }),
    value: "folder",
  },
  secretCmd: flag.text(
    "command",
    "Give each secret to this shell command on stdin, and keep it nowhere else. It runs with " +
      "PENTESTCTL_WEBHOOK_ID and PENTESTCTL_WEBHOOK_URL set",
  ),
});

export const KEEP_WEBHOOK_FLAGS = {
  secretFile: { ...KEEP_FLAGS.secretFile, conflicts: ["secretDir", "secretCmd"] },
  ...KEEP_EACH_FLAGS,
};

/** `why` completes "…, and each secret needs a place of its own". */
export function requirePlaceForEach({ secretDir, secretCmd }: KeepInput, why: string): void {
  if (secretDir || secretCmd) return;
  const fix = "give --secret-dir FOLDER or --secret-cmd COMMAND";
  throw usageError(`${why}, and each secret needs a place of its own`, fix);
}

export function secretLedger(
  { settings }: Context,
  { api }: Session,
  { isOptional }: { isOptional: boolean },
): SecretLedger {
  return new SecretLedger(api, { ...settings, isOptional });
}

/** The command that gives these webhooks new secrets, in the place that this run was given. */
export function rotateCommand({ command }: Session, ids: string[], keep: KeepInput): string {
  return command("webhooks", "rotate", ...ids, ...keepWords(keep), "--yes");
}

/** `url` is the one known before, for an answer that has only the secret. */
export function secretRequest(
  context: Context,
  session: Session,
  { heading, url }: { heading: string; url: unknown },
): Omit<SecretRequest, "send" | "onLostAnswer"> {
  return {
    noun: "webhook",
    complete: (record) => webhooks.complete(session.api, record),
    view: (record) => webhookDetail(record, heading),
    variables: (record) => ({
      PENTESTCTL_WEBHOOK_ID: textOf(record.id),
      PENTESTCTL_WEBHOOK_URL: textOf(url ?? record.url),
    }),
    keep: keepInAccount(context, session),
  };
}
