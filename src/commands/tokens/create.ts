import { TOKEN_TYPES, type Token, type TokenRequest } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { KEEP_FLAGS, planHandover } from "../../cli/steps/secret-place.ts";
import { NEW_UNIT, resolveUnit, unitFlag } from "../../domain/assets/flags/business-unit.ts";
import { SCOPE_FLAGS, tokenScopes } from "../../domain/scopes/flags/profiles.ts";
import { usageError } from "../../errors.ts";
import { without } from "../../input/sets.ts";
import { nameAndId } from "../../terminal/view.ts";
import { issueToken, listUnderLock } from "./issuing.ts";
import { limitsOf } from "./resource.ts";
import { isValid } from "./successor.ts";

export default defineCommand({
  summary: "Create an API token: a personal token or a service key",
  about:
    "A personal token acts as you, and expires after 90 days unless told otherwise. A service key belongs " +
    "to the workspace and has no default expiry. Without scopes, either gets the platform's defaults, which " +
    "lack integrations:read. The secret is shown only once; --secret-file or --secret-cmd keeps it off the screen.",
  operations: ["tokens.create", "tokens.list", "tokens.delete"],
  input: {
    name: flag.asked(
      flag.text("name", "A name that says what the token is for, and that no valid token of its type has"),
    ),
    type: flag.withDefault(flag.choice("type", "The kind of token", TOKEN_TYPES), "personal"),
    ...SCOPE_FLAGS,
    expiresInDays: flag.durationIn(
      "d",
      "When the token expires: a number of days, or a duration such as 12w",
      1,
      36_500,
    ),
    businessUnit: unitFlag("Limit the token to this business unit (Enterprise plan)"),
    newUnit: NEW_UNIT,
    ...KEEP_FLAGS,
  },
  examples: [
    "pentestctl tokens create --name ci --type service --scope-profile ci --secret-cmd 'gh secret set PENTESTCTL_TOKEN'",
    "pentestctl tokens create --name report --scopes vulnerabilities:read --expires-in-days 7",
  ],

  async run(context, input) {
    const { ask, clock } = context;
    const { type } = input;
    const scopes = tokenScopes(context, input);
    const handover = await planHandover(context, input, { replace: false });
    const session = await connect(context);
    const name =
      input.name ??
      (await ask.text({ message: "What is the token for?", flag: "--name" }, (typed) => typed.trim()));
    const businessUnit = await resolveUnit(context, session.api, input.businessUnit);
    const request: TokenRequest = {
      type,
      name,
      scopes,
      expires_in_days: input.expiresInDays,
      rbac_scopes: businessUnit ? [{ type: "business_unit", value: businessUnit }] : undefined,
    };

    const before = await listUnderLock(session);
    const existing = before.find(
      (one) => one.name === name && one.type === type && isValid(one, clock.now()),
    );
    if (existing) {
      throw usageError(
        `the token ${nameAndId(name, existing.id)} exists already`,
        `choose another name, or replace that one with: ${session.command("tokens", "rotate", existing.id)}`,
      );
    }
    await issueToken(context, session, handover, {
      request,
      before,
      faultOf: (made) => faultOf(made, request),
    });
  },
});

/** How a new token falls short of its request, as far as its record tells. */
function faultOf(made: Partial<Token>, { scopes = [], rbac_scopes }: TokenRequest): string | undefined {
  const withheld = Array.isArray(made.scopes) ? without(scopes, made.scopes) : [];
  if (withheld.length > 0) return `was not granted ${withheld.join(", ")}`;
  const unit = rbac_scopes?.[0]?.value;
  const isOpen = unit && "rbac_scopes" in made && String(limitsOf(made)).toLowerCase() !== unit.toLowerCase();
  return isOpen ? `is not limited to ${unit}` : undefined;
}
