import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { findings, NAMES_FINDINGS } from "../../domain/findings/flags/catalog.ts";
import { findingName, withFinding } from "../../domain/findings/reference.ts";
import type { Api } from "../../http/client.ts";

export const findingArgument = flag.asked(
  flag.argument(flag.id("finding", "The finding, by id, display number or link", NAMES_FINDINGS)),
);

/** Runs `use` on the finding that was named, or else on the one that a person picks. */
export async function withChosen<T>(
  context: Context,
  api: Api,
  typed: string | undefined,
  use: (id: string) => Promise<T>,
): Promise<T> {
  const name = typed
    ? findingName(typed, api.options.baseUrl)
    : (await chooseRecord(context, api, findings)).id;
  return withFinding(api, name, use);
}
