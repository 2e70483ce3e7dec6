import { defineCommand } from "../../cli/command.ts";
import { keyArgument, ON_THIS_MACHINE } from "./rows.ts";
import { projectFlag, writeSetting } from "./writing.ts";

export default defineCommand({
  summary: "Remove a stored setting",
  about: "Succeeds even if the key was not set.",
  ...ON_THIS_MACHINE,
  input: { key: keyArgument, project: projectFlag },
  examples: ["pentestctl config unset provider"],

  run: (context, { key, project }) => writeSetting(context, key, undefined, project),
});
