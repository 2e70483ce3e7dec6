import * as v from "valibot";
import { ALL_SCOPES, NAMED_PROFILES } from "../../access/scopes.ts";
import { refuse } from "../../http/call.ts";
import { oneOf } from "../../http/requests.ts";
import type { CliSession } from "../../model.ts";

export const Scopes = v.array(v.picklist(ALL_SCOPES, (issue) => `unknown scope ${issue.received}`));

export const SCOPE_CHOICE = {
  scope_profile: oneOf("minimal", "recommended", "full", "custom"),
  scopes: v.optional(Scopes),
};

export const DEVICE = {
  client_instance_id: v.pipe(v.string(), v.uuid()),
  device_name: v.pipe(v.string(), v.minGraphemes(1), v.maxGraphemes(80)),
};

type ScopeChoice = { scope_profile?: keyof typeof NAMED_PROFILES | "custom"; scopes?: string[] };

export function chosenScopes({
  scope_profile,
  scopes,
}: ScopeChoice): Pick<CliSession, "profile" | "requested"> {
  const profile = scope_profile ?? (scopes ? "custom" : "recommended");
  if ((profile === "custom") !== !!scopes) {
    refuse(422, 'A list of scopes goes with the scope_profile "custom"');
  }
  return { profile, requested: profile === "custom" ? (scopes ?? []) : NAMED_PROFILES[profile] };
}
