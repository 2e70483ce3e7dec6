import { PROFILE_NAMES, requestForProfiles } from "../../auth/profiles.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { CHANGE_OPERATIONS, changeScopes } from "./parts/changing.ts";
import { pickProfiles } from "./parts/flags.ts";

export default defineCommand({
  summary: "Switch to one or more scope profiles",
  about:
    "A profile guards against accidents and is no security boundary: a sign-in can widen itself again, " +
    "and the platform always adds its minimum scopes, scans:write among them. minimal, recommended and " +
    "full are the platform's own and stand alone; the others combine.",
  effect: "write",
  scopes: [],
  operations: CHANGE_OPERATIONS,
  input: {
    profiles: flag.asked(flag.argument(flag.choices("profile", "One or more profiles", PROFILE_NAMES))),
  },
  examples: ["pentestctl scopes set read-only", "pentestctl scopes set tickets,webhooks"],

  async run(context, { profiles }) {
    const request = requestForProfiles(profiles ?? (await pickProfiles(context, "<profile>")));
    const { refusal } = await changeScopes(context, () => request);
    if (refusal) context.say.warn(refusal.message, refusal.details.fix);
  },
});
