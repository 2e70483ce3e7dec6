import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { pickProfiles } from "../../domain/scopes/flags/picker.ts";
import { profilesFlag, requestNamed } from "../../domain/scopes/flags/profiles.ts";
import { CHANGE_OPERATIONS, changeScopes } from "./changing.ts";

export default defineCommand({
  summary: "Replace this sign-in's scopes with profiles or single scopes",
  about:
    "A profile guards against accidents and is no security boundary: a sign-in can widen itself again. " +
    "The platform always adds scans:write, which commands use only if you asked for it, or with --elevate. " +
    "minimal, recommended and full are the platform's own and stand alone; the others combine. " +
    "Make your own with `config set profiles.NAME`.",
  operations: CHANGE_OPERATIONS,
  input: {
    profiles: flag.asked(flag.argument(profilesFlag("Names of scopes, or profiles", "profile or scope"))),
  },
  examples: [
    "pentestctl scopes set read-only",
    "pentestctl scopes set read-only vulnerabilities:write",
    "pentestctl scopes set tickets,webhooks",
  ],

  async run(context, { profiles }) {
    const { say } = context;
    const request = profiles
      ? requestNamed(context, profiles)
      : await pickProfiles(context, { message: "Which scopes?", flag: "<profile>" });
    const { refusal } = await changeScopes(context, () => request);
    if (refusal) say.warn(refusal.message, refusal.details.fix);
  },
});
