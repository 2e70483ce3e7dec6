import pMap from "p-map";
import type { Context } from "../../../cli/context.ts";
import { ticketsFor } from "../../../domain/findings/flags/catalog.ts";
import { type Ticket, ticketName } from "../../../domain/findings/tickets.ts";
import { Reader } from "../../../domain/vulnerabilities/reader.ts";
import type { Figures } from "../../../domain/vulnerabilities/steps/figures.ts";
import { recordOf, type Vulnerability, worstFirst } from "../../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit, refusalIn, whyUnread } from "../../../errors.ts";
import type { DocumentForm } from "../../../terminal/document.ts";
import { dayOf } from "../../../terminal/view.ts";
import { dateOf, present, unreadNote } from "../../../terminal/words.ts";
import { type Coverage, coverageOf, reasonFor, retestTeller } from "./audit.ts";
import { entryOf } from "./entry.ts";
import { type TableRow, tableRowOf } from "./tables.ts";
import { TicketKeys } from "./ticket-keys.ts";

/** The entries are kept in memory until the tables above them are known. No browser opens a larger page anyway. */
const MAX_MIB = 512;

/** All that a report holds beyond its figures. */
export interface Contents {
  /** Of the vulnerabilities that the figures count, in their order. */
  entries: Buffer[];
  counted: TableRow[];
  /** Unset if the scans may not be read. */
  coverage?: Coverage;
  /** Unset if --status has chosen what the report is about. */
  resolved?: Record<"fixed" | "accepted" | "notAffected", TableRow[]>;
  /** What could not be read. */
  unread: string[];
}

/** A report that lacks something would look whole, so any failure ends the run, unless `unread` names it. */
export async function readContents(
  context: Context,
  { reader, filter, counted, all }: Figures,
  form: DocumentForm,
  withTickets: boolean,
): Promise<Contents> {
  const quietly = new Reader(reader.api.quietly, reader.options);
  const keys = withTickets ? new TicketKeys(quietly.api, await ticketsFor(context, reader.api)) : undefined;
  const unread = new Set<string>();
  const orUnread =
    (what: string) =>
    (error: unknown): undefined => {
      unread.add(unreadNote(what, whyUnread(refusalIn(error))));
    };
  const tellRetest = retestTeller(quietly);
  const keysOf = (tickets: Ticket[]): string => tickets.map(ticketName).join(", ");

  let size = 0;
  const inFull = async (vulnerability: Vulnerability, index: number, tickets: Ticket[]) => {
    const { finding: row } = vulnerability.newest;
    const finding = recordOf(vulnerability, { ...row, ...(await reader.requireDetail(row)) });
    const bytes = Buffer.from(form.entry(entryOf(finding, vulnerability, tickets), index));
    size += bytes.length;
    if (size <= MAX_MIB * 2 ** 20) return { row: tableRowOf(finding, { Ticket: keysOf(tickets) }), bytes };
    const fix = "write one for each asset, with --domain or --repo";
    throw new CliError(Exit.failure, "report_too_large", `the report is over the limit of ${MAX_MIB} MiB`, {
      fix,
    });
  };

  const inBrief = async (vulnerability: Vulnerability, _: number, tickets: Ticket[]) => {
    const { state, decision, fixedAt = decision?.at } = vulnerability;
    const { finding } = decision?.on ?? vulnerability.newest;
    const day = (time?: number): string => (time === undefined ? "" : dateOf(time));
    const more: Record<string, string> = { Ticket: keysOf(tickets) };
    if (state === "fixed") {
      more.Fixed = day(fixedAt);
      more.Retest = (await tellRetest(vulnerability).catch(orUnread("retests"))) ?? "unread";
    } else {
      // A dismissal that was repeated without a word still has its first reason.
      const first = vulnerability.newest.closedBy;
      const latest = { ...(await reasonFor(reader, finding)), at: decision?.at };
      const isRepeat = !latest.reason && first && first !== decision && first.on.status === finding.status;
      const { reason, by, at } = isRepeat
        ? { ...(await reasonFor(reader, first.on.finding)), at: first.at }
        : latest;
      more.Decided = present([day(at), by && `by ${by}`]).join(" ");
      more.Until = state === "snoozed" ? dayOf(finding.snoozed_until) : "";
      more.Reason = reason || "None was given.";
    }
    const kind = state === "fixed" ? "fixed" : finding.status === "not_affected" ? "notAffected" : "accepted";
    return { kind, row: tableRowOf(recordOf(vulnerability, finding), more) };
  };

  const resolved = filter.statuses ? [] : all.filter(({ state }) => state !== "open").sort(worstFirst);
  let done = 0;
  return context.progress.filling("Reading the details", async (report) => {
    const each = <T>(
      some: Vulnerability[],
      read: (one: Vulnerability, index: number, tickets: Ticket[]) => Promise<T>,
    ): Promise<T[]> =>
      pMap(
        some,
        async (one, index) => {
          const result = await read(one, index, (await keys?.of(one)) ?? []);
          report(++done, counted.length + resolved.length);
          return result;
        },
        { concurrency: reader.api.options.concurrency },
      );
    const coverage = await coverageOf(quietly.api, filter).catch(orUnread("the tests that were run"));
    if (coverage?.untested instanceof CliError) orUnread("which assets were never tested")(coverage.untested);
    const [full, brief] = [await each(counted, inFull), await each(resolved, inBrief)];
    const rowsOf = (kind: string): TableRow[] => brief.flatMap((one) => (one.kind === kind ? one.row : []));
    return {
      entries: full.map(({ bytes }) => bytes),
      counted: full.map(({ row }) => row),
      coverage,
      resolved: filter.statuses
        ? undefined
        : { fixed: rowsOf("fixed"), accepted: rowsOf("accepted"), notAffected: rowsOf("notAffected") },
      unread: [...unread, ...(keys?.notes ?? [])],
    };
  });
}
