import { CliError, Exit } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { union } from "../input/sets.ts";
import { currentRole, type Remedy, roleRemedy } from "./grants.ts";
import type { Identity } from "./identity.ts";
import { loginCommand } from "./printed-commands.ts";
import { roleForbids } from "./scopes.ts";

// The errors for scopes that a command lacks. Each names all of them, so that one fix is enough.

const MAY_NEED_ADMIN = "; an admin may be needed to grant it";

export const theScopes = (scopes: string[]): string =>
  `the scope${scopes.length > 1 ? "s" : ""} ${scopes.join(", ")}`;

/** What the platform would answer, for a script that reads the error of a command which we stop before it. */
export function foreseenRefusal([requiredScope]: string[]): CliError {
  return new CliError(Exit.denied, "insufficient_scope", "", { status: 403, requiredScope });
}

export function signInLacks(
  error: CliError,
  missing: string[],
  { obstacle, why, fix }: Remedy,
  role: string | undefined,
): CliError {
  const more = (obstacle === "none" ? "" : `, and ${why}`) + (role ? "" : MAY_NEED_ADMIN);
  return error.with({
    message: `this sign-in lacks ${theScopes(missing)}${more}`,
    fix,
    instead: obstacle === "none" ? "add --elevate, which widens the sign-in for this run only" : undefined,
    missingScopes: missing,
  });
}

/** For scopes that the platform would honour. `add` is the command that asks for them. */
export function notAskedFor(error: CliError, missing: string[], add: string): CliError {
  return error.with({
    message: `this sign-in did not ask for ${theScopes(missing)}`,
    fix: "add --elevate, which allows it for this run only",
    instead: add,
    missingScopes: missing,
  });
}

/** A token does not tell its scopes, so its refusal lists all that the command needs. */
export function explainTokenLacks(
  api: Api,
  { stored, source }: Identity,
  needed: string[],
): (error: CliError, scope: string) => Promise<CliError> {
  // A batch meets the same refusal many times at once.
  let lookUp: Promise<string | undefined> | undefined;
  return async (error, scope) => {
    lookUp ??= currentRole(api);
    const role = await lookUp;
    const all = union(needed, [scope]);
    const lacks = `the API token from ${source} lacks the scope ${scope}`;
    const needs = all.length > 1 ? `. This command needs ${all.join(", ")}` : "";
    const forbidden = union([scope], needed).find((one) => roleForbids(role, one));
    if (forbidden) {
      const { why, fix } = roleRemedy(role, forbidden, "make a new token");
      return error.with({ message: `${lacks}, and ${why}${needs}`, fix });
    }
    const create = `pentestctl tokens create --name NAME --scopes ${all.join(",")}`;
    const use = stored ? `store it with \`${loginCommand(stored)}\`` : `give it in ${source}`;
    return error.with({
      message: `${lacks}, and a token cannot be widened${role ? "" : MAY_NEED_ADMIN}${needs}`,
      fix: `make a new token on the platform's settings page, or as an admin with \`${create}\`, and ${use}`,
    });
  };
}
