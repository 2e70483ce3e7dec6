import * as flag from "../../../cli/flags.ts";
import type { Dependencies } from "../dependencies.ts";

export const DEPENDENCY_FLAGS = {
  noIncludeDependencies: flag.toggle("Leave dependency findings out", { conflicts: ["includeDependencies"] }),
  includeDependencies: flag.toggle(
    "Stop if dependency findings cannot be read. They are included by default",
    {
      scopes: [{ scope: "dependencies:read" }],
    },
  ),
};

/** For a command that also has --finding-type. */
export const BESIDE_TYPE_FILTER = flag.each(DEPENDENCY_FLAGS, ({ conflicts = [] }) => ({
  conflicts: [...conflicts, "findingType"],
}));

export function dependenciesOf(input: Partial<flag.Parsed<typeof DEPENDENCY_FLAGS>>): Dependencies {
  return input.noIncludeDependencies ? "left out" : input.includeDependencies ? "required" : "if allowed";
}

export const DEPENDENCIES_LEFT_OUT =
  "Dependency findings are left out, since they need the scope dependencies:read.";
