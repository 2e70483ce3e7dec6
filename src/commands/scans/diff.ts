import type { Scan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { findingRowsView } from "../../domain/findings/views/finding.ts";
import { isLatest, scans } from "../../domain/scans/flags/catalog.ts";
import { allowPartial, noRequireLogin } from "../../domain/scans/flags/whole.ts";
import { isAfter, outlineOf, previousScan } from "../../domain/scans/related.ts";
import { requireCompleted } from "../../domain/scans/results.ts";
import { cachedReader, MODEL_OPERATIONS, matchFlag, rulesOf } from "../../domain/vulnerabilities/flags.ts";
import {
  type Compared,
  comparedJson,
  NOTE_COLUMN,
  noteOf,
  rewordedAdvice,
} from "../../domain/vulnerabilities/views.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { parseReference } from "../../input/reference.ts";
import { timeOf } from "../../input/time.ts";
import { type Column, type ListView, textOf } from "../../terminal/view.ts";
import { dateOf, plural, present } from "../../terminal/words.ts";
import { type Diff, diffScans } from "./diff/changes.ts";
import { chooseScan, LATEST_FLAGS, requireSignedIn, resultsOf } from "./results.ts";

const CHANGES = ["new", "repeated", "gone"] as const;

type Row = Compared & { change: keyof Diff };

/** What a reader could wrongly conclude. */
function caveatsOf({ gone, repeated }: Diff): string[] {
  return present([
    gone.length > 0 && "Gone does not mean fixed: a scan can miss a finding.",
    repeated.length === 0 &&
      "The platform may keep a recurring finding under its old scan, where no diff sees it. `vulns list --current` has all that is open.",
  ]);
}

export default defineCommand({
  summary: "Compare two scans: which findings are new, repeated and gone",
  about:
    "Give the older scan and then the newer. With only one scan, which may be latest, it is compared with " +
    "the previous completed scan of the same assets. A repeated finding counts as new if it has become more " +
    "severe, or had been fixed. One that is fixed, dismissed or snoozed is never new. JSON is {new, repeated, gone}. Other formats list repeats only with --only " +
    "repeated.",
  scopes: ["scans:read", "vulnerabilities:read"],
  operations: MODEL_OPERATIONS,
  input: {
    scans: flag.asked(
      flag.argument(
        flag.repeated("scan", "The older scan, if any, and the newer, by id or link", { completes: scans }),
      ),
    ),
    match: matchFlag,
    only: flag.choices("change", "Only the findings with these changes", CHANGES),
    ...LATEST_FLAGS,
    allowPartial,
    noRequireLogin,
  },
  examples: [
    "pentestctl scans diff scan_c104e751 scan_5f3c6102",
    "pentestctl scans diff scan_c104e751 latest --repo acme/storefront --only new",
  ],

  async run(context, input) {
    const { out, say } = context;
    const [newTyped, oldTyped, ...more] = input.scans.toReversed();
    if (more.length > 0) throw usageError("give one scan or two, and no more");
    if (isLatest(oldTyped)) throw usageError("the older scan comes first, so it cannot be latest");
    const { api } = await connect(context);
    const [newer, named] = await Promise.all([
      chooseScan(context, api, newTyped && parseReference(newTyped, "scan"), input),
      oldTyped && outlineOf(api, parseReference(oldTyped, "scan")),
    ]);
    const older = named || (await requirePrevious(api, newer));
    if (isAfter(older, newer)) {
      say.warn(`${older.id} is the later scan, so new and gone have changed places`);
    }
    const [olds, news] = await resultsOf(context, api, [older, newer], "compared");
    for (const { scan, missing } of [olds, news]) {
      if (!input.noRequireLogin) requireSignedIn(scan, "compared");
      if (missing === 0 || input.allowPartial) continue;
      const message = `the scan ${scan.id} counts ${plural(missing, "finding")} that the list does not have`;
      throw new CliError(Exit.temporary, "list_incomplete", message, {
        fix: "to compare the rest, add --allow-partial",
      });
    }
    const reader = cachedReader(context, api, { details: "if allowed" });
    const diff = await context.progress.during("Comparing", () =>
      diffScans(reader, rulesOf(context, input, older), olds, news),
    );

    const changes = CHANGES.filter(
      (change) => input.only?.includes(change) ?? (out.isJson || change !== "repeated"),
    );
    const rowsOf = (change: keyof Diff): Compared[] =>
      change === "gone" ? diff.gone.map((finding) => ({ finding })) : diff[change];
    if (out.isJson) {
      for (const caveat of caveatsOf(diff)) say.note(caveat, "muted");
      return out.record(
        Object.fromEntries(changes.map((change) => [change, rowsOf(change).map(comparedJson)])),
      );
    }
    const rows = changes.flatMap((change) => rowsOf(change).map((row) => ({ ...row, change })));
    await out.list(rows, viewOf(rows, diff, [older, newer]), comparedJson);
  },
});

async function requirePrevious(api: Api, scan: Scan): Promise<Scan> {
  requireCompleted(scan, "compared");
  const previous = await previousScan(api, scan);
  if (previous) return previous;
  throw new CliError(Exit.notFound, "not_found", `no completed scan before ${scan.id} has the same assets`, {
    fix: `name the older scan too: pentestctl scans diff OLD ${scan.id}`,
  });
}

function viewOf(rows: Row[], diff: Diff, compared: Scan[]): ListView<Row> {
  const [from, to] = compared.map(({ id, created_at }) => {
    const time = timeOf(created_at);
    return time === undefined ? id : `${id} (${dateOf(time)})`;
  });
  const change: Column<Row> = { header: "Change", value: (row) => row.change, kind: "state" };
  const { columns, forPeople } = findingRowsView(rows, []);
  // Most findings are open, and at a terminal a column of that word would take the room of the titles.
  const withStatus = (row: Row): string =>
    [row.finding.status !== "open" && textOf(row.finding.status), noteOf(row)].filter(Boolean).join("; ");
  return {
    title: "Changes between two scans",
    columns: [...columns, change, NOTE_COLUMN],
    forPeople: [
      change,
      ...forPeople.filter(({ header }) => header !== "Status"),
      { header: "Note", value: withStatus },
    ],
    summary: [
      `From ${from} to ${to}: ${CHANGES.map((name) => `${diff[name].length} ${name}`).join(", ")}`,
      ...present([rewordedAdvice(diff.new, "the new findings")]),
      ...caveatsOf(diff),
    ],
  };
}
