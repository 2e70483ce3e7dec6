import * as v from "valibot";
import { holds } from "../access/access.ts";
import { type AssetKind, readableFindings, visibleAssets, visibleScans } from "../access/viewpoint.ts";
import type { Call, Routes } from "../http/call.ts";
import { contains } from "../http/filters.ts";
import { queryOf, someOf, whole } from "../http/requests.ts";
import type { Finding } from "../model.ts";
import type { Platform } from "../platform.ts";
import { nameOf } from "../simulation/records.ts";
import { visibleReviews } from "../simulation/reviews.ts";
import { SCHEDULE_PLANS, visibleSchedules } from "../simulation/schedules.ts";
import { displayNumber } from "../views/rows.ts";
import { visibleChats } from "./chat/store.ts";
import { connectorsOf } from "./connectors.ts";

/** The texts that a search looks in. The first is the row's title. */
type Terms = [title: string, ...others: (string | null)[]];

interface Kind {
  scope: string;
  rows(call: Call): { id: string; terms: Terms }[];
}

/** `rowsOf` gives what the caller sees, oldest first. */
function kind<T extends { id: string }>(
  scope: string,
  rowsOf: (call: Call) => T[],
  termsOf: (row: T) => Terms,
): Kind {
  return { scope, rows: (call) => rowsOf(call).map((row) => ({ id: row.id, terms: termsOf(row) })) };
}

const assets = (which: AssetKind): Kind =>
  kind(
    "assets:read",
    (call) => visibleAssets(call, which),
    (asset) => [nameOf(asset)],
  );

function kindsOf(platform: Platform): Record<string, Kind> {
  const findingTerms = (finding: Finding): Terms => {
    const { title, cve, target, meta } = finding;
    return [title, String(displayNumber(platform, finding)), cve, meta.detail.cwe, target];
  };
  return {
    findings: kind("vulnerabilities:read", readableFindings, findingTerms),
    scans: kind("scans:read", visibleScans, ({ title }) => [title]),
    domains: assets("domains"),
    repositories: assets("repositories"),
    connectors: kind("connectors:read", connectorsOf, ({ name }) => [name]),
    chats: kind("chat:read", visibleChats, ({ title }) => [title]),
    schedules: kind(
      "schedules:read",
      (call) => (SCHEDULE_PLANS.includes(call.var.workspace.plan) ? visibleSchedules(call) : []),
      ({ name }) => [name],
    ),
    pr_reviews: kind("pr_reviews:read", visibleReviews, ({ pr_title, pr_number, repository_full_name }) => [
      pr_title,
      String(pr_number),
      repository_full_name,
    ]),
  };
}

/** Exact matches first, and otherwise the newest. */
function hitsIn(rows: ReturnType<Kind["rows"]>, q: string): { id: string; title: string }[] {
  const exactness = (terms: Terms): number =>
    Number(terms.some((term) => term?.toLowerCase() === q.toLowerCase()));
  return rows
    .filter(({ terms }) => contains(terms.join("\n"), q))
    .reverse()
    .sort((a, b) => exactness(b.terms) - exactness(a.terms))
    .map(({ id, terms: [title] }) => ({ id, title }));
}

export const searchRoutes: Routes = (api, platform) => {
  const all = kindsOf(platform);
  const query = {
    q: v.optional(v.pipe(v.string(), v.maxLength(200), v.trim()), ""),
    kinds: someOf(...Object.keys(all)),
    limit: whole(5, 50),
  };

  api.get("/search", (call) => {
    const { q, kinds, limit } = queryOf(call, query);
    const groups = Object.entries(all)
      .filter(([name, { scope }]) => (!kinds || kinds.includes(name)) && holds(call.var.token, scope))
      .flatMap(([name, { rows }]) => {
        const hits = hitsIn(rows(call), q);
        return hits.length > 0 ? { kind: name, total: hits.length, items: hits.slice(0, limit) } : [];
      });
    return call.json({ query: q, groups });
  });
};
