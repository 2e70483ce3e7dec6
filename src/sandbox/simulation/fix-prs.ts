import type { Finding } from "../model.ts";
import { isActive } from "./records.ts";

/** Why no pull request can be opened for a finding, or null if one can. */
export function fixPrObstacle(finding: Finding): string | null {
  const { asset, fixPrUrl } = finding.meta;
  if (!asset || !("provider" in asset)) return "The finding is not in a connected repository";
  if (fixPrUrl) return "The finding has a fix pull request already";
  return isActive(finding) ? null : `The finding is ${finding.status}`;
}
