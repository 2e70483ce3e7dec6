import type { Finding } from "../../api/findings.ts";
import { asSelected, type Matcher, type Selected, withinLimit } from "../findings/selection.ts";
import type { Rules } from "./model.ts";
import { byAge } from "./occurrence.ts";
import type { Reader } from "./reader.ts";
import { vulnerabilitiesMatching } from "./search.ts";
import type { Vulnerability } from "./vulnerability.ts";

/** A vulnerability that a filter has found, as one of its findings. */
export interface SelectedVulnerability extends Selected {
  vulnerability: Vulnerability;
  /** Whether the filter matches one of its findings, apart from the severity and the status. */
  isMatch(finding: Finding): boolean;
}

/** Selects each vulnerability once, as its newest open finding, or the newest with a status that the filter names. */
export function eachVulnerability(
  reader: Reader,
  rules: Rules,
  ofAnyStatus = false,
): Matcher<SelectedVulnerability> {
  return async (filter, dependencies) => {
    const found = await vulnerabilitiesMatching(reader, filter, rules, dependencies, { ofAnyStatus });
    withinLimit(found.vulnerabilities.length);
    const chosen = found.vulnerabilities.map((vulnerability) => {
      const { open, decision, newest } = vulnerability;
      const named = (decision && rules.skipRepeats ? [decision.on] : open).findLast(({ status }) =>
        filter.statuses?.includes(String(status)),
      );
      return { vulnerability, one: named ?? newest };
    });
    const selected = chosen
      .sort((a, b) => byAge(a.one, b.one))
      .map(({ vulnerability, one }) => ({
        ...asSelected(one.finding),
        vulnerability,
        isMatch: found.isMatch,
      }));
    return { selected, lacksDependencies: found.lacksDependencies };
  };
}
