import { getGrant } from "../../api/sessions.ts";
import { unaskedIn } from "../../auth/grants.ts";
import { proveToken } from "../../auth/probe.ts";
import { isWriteScope } from "../../auth/scopes.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { without } from "../../input/sets.ts";

export default defineCommand({
  summary: "Show this sign-in's scopes, and which more it can add",
  about:
    "The most that a sign-in can have (its ceiling) is fixed when you sign in. Within it, `scopes add` and --elevate need no browser.",
  scopes: [],
  operations: ["session.get", "scans.list"],
  input: {},
  examples: ["pentestctl scopes show", "pentestctl scopes show --jq .scopes"],

  async run(context) {
    const { api, identity, elevated } = await connect(context);
    if (identity.kind === "token") {
      await proveToken(api);
      const why = "unknown: the platform does not tell them; `pentestctl doctor` probes the read scopes";
      const detail = {
        title: `API token from ${identity.source}`,
        fields: [["Scopes", why] as [string, string]],
      };
      return context.out.record({ scopes: null, scope_ceiling: null, scope_profile: null }, detail);
    }
    const grant = await getGrant(api);
    const unasked = identity.stored ? unaskedIn(grant, identity.stored) : [];
    const usable = without(grant.scopes, unasked);
    await context.out.record(
      { ...grant, elevated: elevated?.in_use, unasked_scopes: unasked },
      {
        title: `Scopes of the account ${identity.stored?.name}`,
        fields: [
          ["Profile", grant.scope_profile === "custom" ? undefined : grant.scope_profile],
          ["Read", grant.scopes.filter((scope) => !isWriteScope(scope))],
          ["Write", usable.filter(isWriteScope)],
          [
            "Can add",
            grant.scope_ceiling &&
              (without(grant.scope_ceiling, usable).join(", ") || "nothing without a new sign-in"),
          ],
        ],
        lateFields: [
          ["Only for a run under way", elevated?.in_use],
          ["Granted unasked, and not used", unasked],
        ],
      },
    );
  },
});
