import { type Finding, listFindings, UNRESOLVED_STATUSES } from "../../../api/findings.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import type { Traits } from "../../../cli/input.ts";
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
