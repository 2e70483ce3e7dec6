import { createToken, listTokens, revokeToken, type Token, type TokenRequest } from "../../api/tokens.ts";
import type { Identity } from "../../auth/identity.ts";
import type { Context } from "../../cli/context.ts";
import type { Session } from "../../cli/session.ts";
import { obtainSecret } from "../../cli/steps/new-secret.ts";
import type { Handover } from "../../cli/steps/secret-place.ts";
import { explainPlanLimit } from "../../domain/assets/flags/business-unit.ts";
import { CliError, Exit, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { watchForNew } from "../../http/read-back.ts";
import type { Issued } from "../../http/response.ts";
import { matchesPrefix } from "../../secrets/prefix.ts";
import { type Detail, otherFields } from "../../terminal/view.ts";
import { limitsOf, tokens } from "./resource.ts";

/** Lists the tokens under a lock, which keeps other runs from making one until this run ends. */
export async function listUnderLock({ api, lock }: Session): Promise<Token[]> {
  await lock("making a token");
  return listTokens(api);
}

interface NewToken {
  request: TokenRequest;
  /** From `listUnderLock`. */
  before: Token[];
  /** The reason, if any, why the new token must not be handed over. `api` calls as that token. */
  faultOf(made: Issued["record"], api: Api): Promise<string | undefined> | string | undefined;
  /** Added to its record. */
  more?: object;
}

/** Makes a token, checks it, and only then hands its secret over. */
export async function issueToken(
  context: Context,
  session: Session,
  handover: Handover,
  { request, before, faultOf, more }: NewToken,
): Promise<void> {
  const { api, announce, command } = session;
  const findNew = watchForNew(api, listTokens, ({ name }) => name === request.name, before);
  announce();
  await obtainSecret(context, handover, {
    noun: "token",
    async send() {
      const made = await createToken(api, request).catch(explainPlanLimit(request.rbac_scopes?.[0]?.value));
      // Ctrl-C must not leave the token neither checked nor revoked.
      const uninterruptible = api.quietly.with({ signal: undefined });
      const fault = await faultOf(made.record, uninterruptible.with({ token: made.secret }));
      if (fault) throw await revokeFaulty({ ...session, api: uninterruptible }, made.record, before, fault);
      return made;
    },
    view,
    complete: (token) => ({ ...tokens.complete(api, token), ...more }),
    async onLostAnswer(error) {
      const made = await findNew();
      if (!made) {
        const fix = `look for it with \`${command("tokens", "list")}\`; if it is there, revoke it`;
        return error.with({ fix });
      }
      const message = `the token ${made.id} was created, but the answer with its secret was lost; revoke it, and create another`;
      return error.with({ message, fix: command("tokens", "revoke", made.id, "--yes") });
    },
  });
}

/** Revokes a new token that nobody gets, and returns the error that says so. */
async function revokeFaulty(
  { api, command }: Session,
  { id }: Issued["record"],
  before: Token[],
  fault: string,
): Promise<CliError> {
  const failure = (more: string, fix?: string): CliError =>
    new CliError(Exit.failure, "not_applied", `the new token ${fault}, so it was not handed over${more}`, {
      fix,
    });
  if (typeof id !== "string" || before.some((token) => token.id === id)) {
    return failure("", `look for it with \`${command("tokens", "list")}\`, and revoke it`);
  }
  return revokeToken(api, id, { known: { id }, isOwn: false }).then(
    () => failure(", and is revoked; nothing else has changed"),
    (thrown: unknown) =>
      failure(
        `. Revoking it failed: ${toCliError(thrown).message}`,
        command("tokens", "revoke", id, "--yes"),
      ),
  );
}

/** Whether a token is the one that this run is using. */
export function isInUse({ stored, token: secret }: Identity, id: string, token: Token | undefined): boolean {
  const ownId = stored?.signIn.token_id;
  return ownId ? ownId === id : !!token?.secret_prefix && matchesPrefix(secret, token.secret_prefix);
}

export const inUseWarning = ({ source }: Identity): string =>
  `this is the token in use, from ${source}; commands that use it will fail from now on`;

function view(token: Partial<Token>): Detail {
  return {
    title: `Created token ${token.id ?? ""}`.trim(),
    titleFields: [["ID", token.id, "id"]],
    fields: [
      ["Name", token.name],
      ["Type", token.type],
      ["Scopes", token.scopes],
      ["Limited to", limitsOf(token)],
      ["Expires", token.expires_at === null ? "never" : token.expires_at, "time"],
      ...otherFields(token, "id name type scopes rbac_scopes expires_at secret_prefix created_at state"),
    ],
  };
}
