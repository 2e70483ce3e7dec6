import { revokeToken, type Token } from "../../../api/tokens.ts";
import { proveToken } from "../../../auth/probe.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { CliError, Exit, toCliError } from "../../../errors.ts";
import { saveCopy } from "../../../features/secrets/recovery.ts";
import { differences } from "../../../features/secrets/successor.ts";
import type { Issued } from "../../../http/response.ts";
import { isInUse } from "./issuing.ts";

interface Succession {
  old: Token;
  made: Issued;
  /** What the new secret has replaced in its file. */
  overwritten?: Buffer;
  revokesOld: boolean;
}

export const revokeLater = ({ command }: Session, id: string): string =>
  `once the new token does its job, run: ${command("tokens", "revoke", id, "--yes")}`;

/** After the hand-over: checks the new token, and only then revokes the old. */
export async function retire(context: Context, session: Session, succession: Succession): Promise<void> {
  const { say, settings } = context;
  const { old, overwritten, revokesOld } = succession;
  const failure = (thrown: unknown, more = ""): CliError => {
    const { exit, code, message } = toCliError(thrown);
    const state = exit === Exit.unknownOutcome ? "may still work" : "was not revoked";
    // Running it again would make a third token, so no exit code may invite that.
    const safeExit = exit === Exit.unknownOutcome || exit === Exit.interrupted ? exit : Exit.failure;
    return new CliError(
      safeExit,
      code,
      `the new token was handed over, but the old one ${state}: ${message}${more}`,
      {
        fix: revokeLater(session, old.id),
      },
    );
  };

  await requireSound(session, succession).catch(async (thrown: unknown) => {
    const copy = overwritten && (await saveCopy(overwritten, `token ${old.id}`, settings.configFolder));
    throw failure(thrown, copy ? `. The old secret is saved in ${copy}` : "");
  });
  if (!revokesOld) return say.line(`The old token still works; ${revokeLater(session, old.id)}`);
  const isOwn = isInUse(session.identity, old.id, old);
  await revokeToken(session.api, old.id, { known: old, isOwn }).catch((thrown: unknown) => {
    throw failure(thrown);
  });
  say.done(`Revoked the old token, ${old.id}`);
}

async function requireSound({ api }: Session, { old, made, revokesOld }: Succession): Promise<void> {
  const other = differences(old, made.record);
  if (other.length > 0) {
    throw new CliError(
      Exit.failure,
      "not_applied",
      `the new one differs from it in its ${other.join(" and ")}`,
    );
  }
  if (!revokesOld) return;
  await proveToken(api.quietly.with({ token: made.secret })).catch((thrown: unknown) => {
    const error = toCliError(thrown);
    throw error.with({ message: `the new one was not seen to work (${error.message})` });
  });
}
