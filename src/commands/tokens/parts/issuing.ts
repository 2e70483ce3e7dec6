import { createToken, listTokens, type Token, type TokenRequest } from "../../../api/tokens.ts";
import type { Identity } from "../../../auth/identity.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { obtainSecret } from "../../../cli/steps/new-secret.ts";
import type { Handover } from "../../../cli/steps/secret-place.ts";
import { matchesPrefix } from "../../../features/secrets/prefix.ts";
import { watchForNew } from "../../../http/read-back.ts";
import type { Issued } from "../../../http/response.ts";
import { type Detail, otherFields } from "../../../terminal/view.ts";
import { explainPlanLimit } from "../../assets/parts/business-unit.ts";
import { limitsOf, tokens } from "./resource.ts";

/** Makes a token and hands its secret over. `more` is added to its record. */
export async function issueToken(
  context: Context,
  { api, announce, command }: Session,
  handover: Handover,
  request: TokenRequest,
  more: object = {},
): Promise<Issued> {
  const { findNew } = await watchForNew(api, listTokens, ({ name }) => name === request.name);
  announce();
  return obtainSecret(context, handover, {
    noun: "token",
    send: () => createToken(api, request).catch(explainPlanLimit(request.rbac_scopes?.[0]?.value)),
    view,
    complete: (token) => ({ ...tokens.complete(api, token), ...more }),
    async onLostAnswer(error) {
      const made = await findNew();
      if (!made) {
        return error.with({
          fix: `look for it with \`${command("tokens", "list")}\`; if it is there, revoke it`,
        });
      }
      const message = `the token ${made.id} was created, but the answer with its secret was lost; revoke it, and create another`;
      return error.with({ message, fix: command("tokens", "revoke", made.id, "--yes") });
    },
  });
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
