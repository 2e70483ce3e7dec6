import type { Context } from "../../cli/context.ts";
import type { Selected } from "../../domain/findings/selection.ts";
import { cachedReader, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import { vulnerabilitiesOf } from "../../domain/vulnerabilities/search.ts";
import type { Vulnerability } from "../../domain/vulnerabilities/vulnerability.ts";
import { toCliError, unlessStopped } from "../../errors.ts";
import type { Api } from "../../http/client.ts";

/** The vulnerability of each finding. The commands can do without them, so a failure is only a warning. */
export function lookUpStates(
  context: Context,
  api: Api,
  subjects: Selected[],
): Promise<Map<string, Vulnerability>> {
  const reader = cachedReader(context, api.quietly);
  return context.progress
    .during("Reading the other scans", () =>
      vulnerabilitiesOf(reader, subjects, rulesOf(context, {}), { withFixTimes: true }),
    )
    .catch((error: unknown) => {
      unlessStopped(error);
      context.say.warn(`the state of the vulnerability is not known: ${toCliError(error).message}`);
      return new Map();
    });
}
