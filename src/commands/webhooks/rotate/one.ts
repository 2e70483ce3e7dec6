import { getWebhook, peekWebhook, rotateWebhookSecret } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import type { obtainSecret } from "../../../cli/steps/new-secret.ts";
import {
  backUpOtherSecret,
  type Handover,
  type KeepInput,
  planHandover,
  reserveFile,
} from "../../../cli/steps/secret-place.ts";
import { type CliError, Exit, toCliError } from "../../../errors.ts";
import { watch } from "../../../http/read-back.ts";
import type { Issued } from "../../../http/response.ts";
import { secretPath } from "../../../secrets/destination.ts";
import { rotateCommand, secretLedger, secretRequest } from "../secret/issuing.ts";
import { LANDS_WITHIN_MS } from "../secret/lost-secrets.ts";
import { rotationOf } from "../secret/secret-notes.ts";

/** A webhook, and the proven place for its next secret. */
export interface Rotation {
  id: string;
  url?: unknown;
  handover: Handover;
  /** The flags as they apply to it: with `--secret-dir`, it has a file of its own. */
  keep: KeepInput;
}

export async function planRotation(
  context: Context,
  input: KeepInput,
  { id, url, handover }: Omit<Rotation, "keep">,
): Promise<Rotation> {
  if (!input.secretDir) return { id, url, handover, keep: input };
  const keep = { secretFile: secretPath(input.secretDir, id) };
  return { id, url, keep, handover: await planHandover(context, keep, { replace: true }) };
}

/** Whether a rotation that failed may have ended the old secret all the same. */
export function mayHaveRotated(error: unknown): boolean {
  const { exit, code } = toCliError(error);
  return exit === Exit.unknownOutcome || code === "secret_not_delivered";
}

/** Rotates one secret, in its turn. `obtain` decides whether the record is shown. */
export async function rotate(
  context: Context,
  session: Session,
  { id, handover, keep }: Rotation,
  { input, obtain }: { input: KeepInput; obtain: typeof obtainSecret },
): Promise<Issued["record"]> {
  const { api } = session;
  // Held until the secret is stored: of two rotations at once, the later one must also be stored last.
  const turns = [await session.lock(`rotating the secret of ${id}`), await reserveFile(context, handover)];
  // An earlier rotation that lands after this one would end the secret that we store.
  const ledger = secretLedger(context, session, { isOptional: true });
  const [before] = await ledger.settle(
    async () => [(await peekWebhook(api, id)) ?? []].flat(),
    (subject) => subject.kind === "rotation" && subject.id === id,
    () =>
      context.say.line(
        `An earlier rotation of ${id} got no answer. Waiting up to ${LANDS_WITHIN_MS / 1000} s, in case it still lands.`,
      ),
  );
  await backUpOtherSecret(context, keep, before?.secret_prefix);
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
  for (const unlock of turns) unlock?.();
  return record;
}
