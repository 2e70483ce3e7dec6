import { type Asset, assetName, assetType } from "../../api/assets.ts";
import type { Finding } from "../../api/findings.ts";
import type { Webhook } from "../../api/webhooks.ts";
import { nameOf } from "../../domain/findings/reference.ts";
import { endOf } from "../../domain/scans/related.ts";
import type { Troubled } from "../../domain/scans/review.ts";
import type { Concern, Yardstick } from "../../domain/vulnerabilities/attention.ts";
import { comparedOf, noteOf } from "../../domain/vulnerabilities/views.ts";
import type { Vulnerability } from "../../domain/vulnerabilities/vulnerability.ts";
import { CliError, whyUnread } from "../../errors.ts";
import { parseUrl } from "../../input/url.ts";
import { dayOf, textOf } from "../../terminal/view.ts";
import { relativeTime, span } from "../../terminal/words.ts";
import type { Part, Status, Vulnerabilities } from "./reading.ts";

// What the status says, whatever its format.

/** No screen has room for more examples under one line. */
const MAX_EXAMPLES = 3;

export interface Example {
  name: string;
  severity?: string;
  text: string;
  note?: string;
}

export interface Line {
  /** For scripts. */
  key: string;
  /** Follows the count: "4 new in the last 7 days". */
  label: string;
  /** For the sentences on what is clear, and on what is unread: "failing webhooks". */
  subject: string;
  /** Unset if it is not known, and `unknown` then says why. */
  count?: number;
  unknown?: string;
  /** Acts on it. */
  command?: string;
  examples: Example[];
}

/** The commands to print. `filtered` ones keep the filters of this run. */
export interface Commands {
  plain(...words: string[]): string;
  filtered(...words: string[]): string;
  triage(...words: string[]): string;
}

function lineOf<T>(
  [key, subject]: [key: string, subject: string],
  part: Part<T[]>,
  label: (isOne: boolean) => string,
  command: (first: T, isOne: boolean) => string,
  example: (one: T) => Example,
): Line {
  if (part instanceof CliError)
    return { key, subject, label: subject, unknown: whyUnread(part), examples: [] };
  const [first, isOne] = [part[0], part.length === 1];
  return {
    key,
    subject,
    label: label(isOne),
    count: part.length,
    command: first && command(first, isOne),
    examples: part.slice(0, MAX_EXAMPLES).map(example),
  };
}

const within = <T, U>(part: Part<T>, pick: (read: T) => U): Part<U> =>
  part instanceof CliError ? part : pick(part);

const ofFinding = (finding: Finding, note: string): Example => ({
  name: nameOf(finding),
  severity: textOf(finding.severity),
  text: textOf(finding.title),
  note,
});

export function linesOf(status: Status, { now, newWithin, limits }: Yardstick, to: Commands): Line[] {
  const concern = (name: Concern, subject: string, label: (isOne: boolean) => string): Line =>
    lineOf<Vulnerability>(
      [name.replace("-", "_"), subject],
      within(status.vulnerabilities, (read: Vulnerabilities) => read.concerned(name)),
      label,
      () => to.triage("--only", name),
      (one) => {
        const row = comparedOf(one);
        const age = one.since === undefined ? "" : `open for ${span(now - one.since)}`;
        return ofFinding(row.finding, name === "overdue" ? age : noteOf(row));
      },
    );
  const scans = (attention: Troubled["attention"], subject: string, label: string, verb: string): Line =>
    lineOf<Troubled>(
      [`scans_${attention}`, subject],
      within(status.scans, (all) => all.filter((scan) => scan.attention === attention)),
      (isOne) => `${isOne ? "scan" : "scans"} ${label}`,
      ({ id }) => to.plain("scans", verb, id),
      (scan) => ({
        name: scan.id,
        text: textOf(scan.title),
        note: endOf(scan) ? relativeTime(endOf(scan), now) : "",
      }),
    );

  return [
    concern("new", "new vulnerabilities", () => `new in the last ${span(newWithin).replace(/^1 /, "")}`),
    concern("returned", "returned vulnerabilities", () => "came back after a fix"),
    ...(limits ? [concern("overdue", "overdue vulnerabilities", () => "overdue")] : []),
    concern("to-confirm", "dismissals to confirm", () => "probably dismissed"),
    lineOf<Finding>(
      ["snoozes_ending", "ending snoozes"],
      within(status.vulnerabilities, (read: Vulnerabilities) => read.snoozesEnding),
      (isOne) => `${isOne ? "snooze ends" : "snoozes end"} soon`,
      ({ id }, isOne) =>
        isOne
          ? to.plain("vulns", "get", id)
          : to.filtered("vulns", "list", "--current", "--status", "snoozed"),
      (finding) => ofFinding(finding, `until ${dayOf(finding.snoozed_until)}`),
    ),
    scans("failed", "failed scans", "failed", "rerun"),
    scans("login_failed", "failed logins", "could not sign in", "get"),
    scans("running", "running scans", "running", "wait"),
    lineOf<Asset>(
      ["unscanned", "unscanned assets"],
      status.unscanned,
      (isOne) => `${isOne ? "asset" : "assets"} never scanned`,
      (asset) =>
        to.plain("scans", "start", assetType(asset) === "domain" ? "--domain" : "--repo", assetName(asset)),
      (asset) => ({ name: "", text: assetName(asset), note: asset.verified === false ? "not verified" : "" }),
    ),
    lineOf<Webhook>(
      ["webhooks", "failing webhooks"],
      status.webhooks,
      (isOne) => `${isOne ? "webhook" : "webhooks"} failing`,
      ({ id }, isOne) =>
        isOne ? to.plain("webhooks", "deliveries", id) : to.plain("webhooks", "list", "--status", "failing"),
      // The rest of a receiver's address may be its secret, and this goes to a chat.
      ({ id, url }) => ({ name: id, text: parseUrl(textOf(url))?.host ?? "" }),
    ),
  ];
}
