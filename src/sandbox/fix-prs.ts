import type { Finding } from "./model.ts";
import { isActive } from "./records.ts";

export const pullRequestUrl = (repository: string, number: number): string =>
  `https://git.sandbox.example/${repository}/pull/${number}`;

/** Why no pull request can be opened for a finding, or null if one can. */
export function fixPrObstacle(finding: Finding): string | null {
  const { asset, fixPrUrl } = finding.meta;
  if (!asset || !("provider" in asset)) return "The finding is not in a connected repository";
  if (fixPrUrl) return "The finding has a fix pull request already";
  return isActive(finding) ? null : `The finding is ${finding.status}`;
}
