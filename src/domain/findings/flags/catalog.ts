import { type Finding, listFindings, UNRESOLVED_STATUSES } from "../../../api/findings.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Traits } from "../../../cli/input.ts";
import { chooseRecord } from "../../../cli/steps/choosing.ts";
import type { Api } from "../../../http/client.ts";
import { parseDisplayNumber } from "../../../input/reference.ts";
import { textOf } from "../../../terminal/view.ts";
import { findingName, withFinding } from "../reference.ts";

export const findings: Catalog<Finding> = {
  noun: "finding",
  operations: ["findings.list"],
  list: (api, limit) => listFindings(api, { query: {}, statuses: UNRESOLVED_STATUSES }, limit),
  find: (api, typed) =>
    withFinding(api, findingName(typed, api.options.baseUrl), async (id, record) => ({ id, record })),
  describe: ({ display_number, severity, title, target }) => [
    `#${textOf(display_number)}`,
    severity,
    title,
    target,
  ],
};

/** For an argument that names findings. A display number has to be looked up. */
export const NAMES_FINDINGS: Traits = {
  completes: findings,
  operations: [...findings.operations, "findings.get"],
  scopes: [
    {
      scope: "vulnerabilities:read",
      when: "for display numbers",
      onlyFor: (typed) => typed.split(/[\s,]+/).some(parseDisplayNumber),
    },
  ],
};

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
