import { found, type Matcher, type Selected, withinLimit } from "../findings/selection.ts";
import type { Rules } from "./model.ts";
import { byAge, type Occurrence } from "./occurrence.ts";
import type { Reader } from "./reader.ts";
import { vulnerabilitiesMatching } from "./search.ts";
import type { Vulnerability } from "./vulnerability.ts";

/** A vulnerability that a filter has found, as one of its findings. */
export interface SelectedVulnerability extends Selected {
  vulnerability: Vulnerability;
  /** Whether the filter matches one of its findings, apart from the severity and the status. */
  isMatch(one: Occurrence): boolean;
}

/** Selects each vulnerability once, as its newest open finding. One with a status that the filter names goes first. */
export function eachVulnerability(
  reader: Reader,
  rules: Rules,
  ofAnyStatus = false,
): Matcher<SelectedVulnerability> {
  return async (filter, dependencies) => {
    const { vulnerabilities, isMatch, lacksDependencies } = await vulnerabilitiesMatching(
      reader,
      filter,
      rules,
      dependencies,
      { ofAnyStatus },
    );
    withinLimit(vulnerabilities.length);
    const chosen = vulnerabilities.map((vulnerability) => {
      const { open, decision, newest } = vulnerability;
      const named = (decision && rules.skipRepeats ? [decision.on] : open).findLast(({ status }) =>
        filter.statuses?.includes(String(status)),
      );
      return { vulnerability, one: named ?? newest };
    });
    const selected = chosen
      .sort((a, b) => byAge(a.one, b.one))
      .map(
        ({ vulnerability, one }): SelectedVulnerability => ({
          ...found(one.finding),
          vulnerability,
          isMatch: ({ finding }) => isMatch(finding),
        }),
      );
    return { selected, lacksDependencies };
  };
}
