import { type Asset, allAssets } from "../../api/assets.ts";
import type { Finding } from "../../api/findings.ts";
import { healthOf, listWebhooks, type Webhook } from "../../api/webhooks.ts";
import type { Context } from "../../cli/context.ts";
import type { Parsed } from "../../cli/input.ts";
import type { Filtered } from "../../domain/findings/flags/filters.ts";
import { ScanReview, type Troubled } from "../../domain/scans/review.ts";
import { scansMatching } from "../../domain/scans/steps/matching.ts";
import { assetsOf } from "../../domain/scans/targets.ts";
import { type Concern, concernsOf, type Yardstick } from "../../domain/vulnerabilities/attention.ts";
import { hasStatus } from "../../domain/vulnerabilities/search.ts";
import { endingSoon, type Tally, tally } from "../../domain/vulnerabilities/stats.ts";
import { scanWarnings } from "../../domain/vulnerabilities/steps/figures.ts";
import {
  type ATTENTION_FLAGS,
  readMatching,
  unattributedNote,
} from "../../domain/vulnerabilities/steps/matching.ts";
import { type Vulnerability, worstFirst } from "../../domain/vulnerabilities/vulnerability.ts";
import { CliError, refusalIn } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { present } from "../../terminal/words.ts";

/** A part of the status, or the refusal to read it. */
export type Part<T> = T | CliError;

export interface Vulnerabilities {
  open: Tally;
  /** Each worst first. */
  concerned(concern: Concern): Vulnerability[];
  snoozesEnding: Finding[];
  lacksDependencies: boolean;
  /** What else the counts leave out, or take in. */
  warnings: string[];
}

export interface Status {
  vulnerabilities: Part<Vulnerabilities>;
  scans: Part<Troubled[]>;
  unscanned: Part<Asset[]>;
  webhooks: Part<Webhook[]>;
}

export async function readStatus(
  context: Context,
  api: Api,
  filter: Filtered,
  input: Parsed<typeof ATTENTION_FLAGS>,
  yardstick: Yardstick,
): Promise<Status> {
  const readVulnerabilities = async (): Promise<Vulnerabilities> => {
    const found = await readMatching(context, api, filter, input, { ofAnyStatus: true });
    const open = found.vulnerabilities.filter((one) => hasStatus(one, filter.statuses)).sort(worstFirst);
    const concerns = open.map((one) => concernsOf(one, yardstick));
    return {
      open: tally(open),
      concerned: (concern) => open.filter((_, index) => concerns[index]?.includes(concern)),
      snoozesEnding: endingSoon(found.vulnerabilities, yardstick.now),
      lacksDependencies: found.lacksDependencies,
      warnings: present([
        ...(await scanWarnings(context, found.reader, found.rules, filter.scanId)),
        await unattributedNote(api, open, filter),
      ]),
    };
  };
  const [vulnerabilities, coverage, webhooks] = await Promise.all([
    readVulnerabilities().catch(refusalIn),
    readCoverage(api, filter, yardstick.now - yardstick.newWithin),
    listWebhooks(api).then((all) => all.filter((one) => healthOf(one) === "failing"), refusalIn),
  ]);
  return { vulnerabilities, ...coverage, webhooks };
}

async function readCoverage(
  api: Api,
  filter: Filtered,
  since: number,
): Promise<Pick<Status, "scans" | "unscanned">> {
  const named = distinct(filter.named.flatMap((assets): Asset[] => Object.values(assets)));
  const [scans, assets] = await Promise.all([
    scansMatching(api, filter).catch(refusalIn),
    named.length > 0 || filter.uploads ? named : allAssets(api).catch(refusalIn),
  ]);
  if (scans instanceof CliError) return { scans, unscanned: scans };
  const review = new ScanReview(api, scans);
  const ids = new Set(assets instanceof CliError ? scans.flatMap(assetsOf) : assets.map(({ id }) => id));
  const [troubled, unscanned] = await Promise.all([
    review.troubled((id) => ids.has(id), since).catch(refusalIn),
    assets instanceof CliError ? assets : review.unscanned(assets),
  ]);
  return { scans: troubled, unscanned };
}
