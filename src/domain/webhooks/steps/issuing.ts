import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Session } from "../../../cli/session.ts";
import type { SecretRequest } from "../../../cli/steps/new-secret.ts";
import { KEEP_FLAGS, KEEP_HEADING, type KeepInput, keepWords } from "../../../cli/steps/secret-place.ts";
import { usageError } from "../../../errors.ts";
import { normalUrl } from "../../../input/url.ts";
import { textOf } from "../../../terminal/view.ts";
import { webhookDetail, webhooks } from "../resources.ts";
import { saveCopy } from "./account-copy.ts";

// What `create`, `rotate` and `apply` have in common: each gets a secret that is shown once.

/** The lock around creating webhooks. Without it, two runs would each find the same one missing. */
export const MAKING_WEBHOOKS = "making webhooks";

/** The destinations that can take the secrets of several webhooks. */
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

/** Fails unless no secret can be stored over another. `urls` are those of the webhooks, and unset for any number. */
export async function requirePlaceForEach(
  { system }: Context,
  { secretDir, secretCmd }: KeepInput,
  doing: string,
  urls?: unknown[],
): Promise<void> {
  if (secretDir) return;
  const problem = `${doing}, and each secret needs a place of its own`;
  if (!secretCmd) throw usageError(problem, "give --secret-dir FOLDER or --secret-cmd COMMAND");
  if (urls && urls.length < 2) return;
  const { scriptsOf } = await import("../../../secrets/command.ts");
  const scripts = await scriptsOf(secretCmd, system.env);
  // Between single quotes a variable is not filled in, unless they hold a command for another shell.
  const command = secretCmd.replace(/"[^"]*"|-\w*c\s+'[^']*'|('[^']*')/g, (all, quoted) =>
    quoted ? all.replace(/\$\{?\w+/g, "") : all,
  );
  const source = [command, ...scripts].join("\n");
  const differInUrl = !urls || new Set(urls.map(normalUrl)).size === urls.length;
  if (/\bPENTESTCTL_WEBHOOK_ID\b/.test(source) || (differInUrl && /\bPENTESTCTL_WEBHOOK_URL\b/.test(source)))
    return;
  throw usageError(
    `${problem}, but --secret-cmd cannot tell the webhooks apart`,
    "use the variable PENTESTCTL_WEBHOOK_ID in the command or its script, within quotes that keep your own shell from filling it in",
  );
}

/** The command that gives these webhooks new secrets, in the place that this run was given. */
export function rotateCommand({ command }: Session, ids: string[], keep: KeepInput): string {
  return command("webhooks", "rotate", ...ids, ...keepWords(keep), "--yes");
}

/** All of a `SecretRequest` that is the same for every webhook. `url` stands in if the answer has only the secret. */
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
    keep: (record, secret) => saveCopy(context, session, record.id, secret),
  };
}
