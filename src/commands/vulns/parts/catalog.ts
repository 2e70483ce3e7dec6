import { type Finding, listFindings, UNRESOLVED_STATUSES } from "../../../api/findings.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import type { Traits } from "../../../cli/input.ts";
import { parseDisplayNumber } from "../../../input/reference.ts";
import { textOf } from "../../../terminal/view.ts";

export const findings: Catalog<Finding> = {
  noun: "finding",
  operations: ["GET /vulnerabilities"],
  list: (api, limit) => listFindings(api, { query: {}, statuses: UNRESOLVED_STATUSES }, limit),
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
  operations: [...findings.operations, "GET /vulnerabilities/{vulnerabilityId}"],
  scopes: [
    {
      scope: "vulnerabilities:read",
      when: "for display numbers",
      onlyFor: (typed) => typed.split(/[\s,]+/).some(parseDisplayNumber),
    },
  ],
};
