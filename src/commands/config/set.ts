import { BUILT_IN_PROFILES, isSameName } from "../../auth/profiles.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { parseValue, profileIn } from "../../config/keys.ts";
import { usageError } from "../../errors.ts";
import { keyArgument, ON_THIS_MACHINE } from "./rows.ts";
import { projectFlag, writeSetting } from "./writing.ts";

export default defineCommand({
  summary: "Store a setting, for yourself or for a project",
  about:
    "provider and collection are the defaults for --provider and --collection of `tickets`; a collection " +
    "applies only with the provider that is stored beside it. sla and match are the defaults for --sla and " +
    "--match. read-only is true or false. profiles.NAME is " +
    "a list of scopes and built-in profiles, for `scopes set` and --scope-profile. In a project, account " +
    "chooses a stored sign-in, and workspace is the id of the workspace that commands must run in. A " +
    "project cannot turn read-only off, or redefine a profile.",
  ...ON_THIS_MACHINE,
  input: {
    key: keyArgument,
    value: flag.required(flag.argument(flag.repeated("value", "The value, or a profile's scopes"))),
    project: projectFlag,
  },
  examples: [
    "pentestctl config set profiles.triage vulnerabilities:read,vulnerabilities:write --project",
    "pentestctl config set provider jira",
  ],

  async run(context, { key, value: typed, project }) {
    const value = parseValue(key, typed);
    const builtIn = BUILT_IN_PROFILES.find(
      ({ name, yields }) => !yields && isSameName(name, profileIn(key) ?? ""),
    );
    if (builtIn) throw usageError(`the profile ${builtIn.name} is built in; choose another name`);
    if (project && value === false) {
      throw usageError("a project cannot turn read-only off", "pentestctl config unset read-only --project");
    }
    await writeSetting(context, key, value, project);
  },
});
