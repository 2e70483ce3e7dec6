import * as flag from "../../cli/flags.ts";
import { NEW_UNIT } from "../assets/flags/business-unit.ts";
import { KEEP_EACH_FLAGS } from "../webhooks/steps/issuing.ts";

export const APPLY_FLAGS = {
  dryRun: flag.dryRun,
  check: flag.toggle("Change nothing, and exit 3 if anything would change", {
    changesNothing: true,
    conflicts: ["dryRun"],
    isGate: true,
  }),
  newUnit: { ...NEW_UNIT, needs: undefined },
  yes: flag.yes,
  ...KEEP_EACH_FLAGS,
};

export const EXPORT_FLAGS = { output: flag.withDefault(flag.file("The file to write; - is stdout"), "-") };
