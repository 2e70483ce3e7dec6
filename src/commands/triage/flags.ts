import * as flag from "../../cli/flags.ts";
import { TARGET_FLAGS } from "../../domain/tickets/flags.ts";
import { CONCERNS } from "../../domain/vulnerabilities/attention.ts";
import { ATTENTION_FLAGS } from "../../domain/vulnerabilities/steps/matching.ts";

export const TRIAGE_FLAGS = {
  only: flag.choice("kind", "Only those that `status` lists as this", CONCERNS),
  ...ATTENTION_FLAGS,
  ...flag.section("Tickets", TARGET_FLAGS),
};

export type TriageInput = flag.Parsed<typeof TRIAGE_FLAGS>;
