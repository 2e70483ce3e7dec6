import { getScan, hasEnded, type Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Flag } from "../../../cli/input.ts";
import type { Session } from "../../../cli/session.ts";
import { waitFor } from "../../../cli/steps/waiting.ts";
import type { Api } from "../../../http/client.ts";
import type { Row } from "../../../http/rows.ts";
import { LiveList } from "../../../terminal/live.ts";
import { type Column, textOf } from "../../../terminal/view.ts";

const SLOWEST_POLL_MS = 3000;

export const followFlag = (what: string): Flag<boolean> =>
  flag.toggle(`Keep printing ${what} until the scan has ended`, {
    short: "-f",
    conflicts: ["limit"],
    operations: ["scans.get"],
  });

/** Prints what `readNew` brings, a line each, until the scan has ended or stdout is closed. */
export async function followScan(
  context: Context,
  { api, command }: Session,
  id: string,
  columns: Column<Row>[],
  readNew: (api: Api) => Promise<Row[]>,
): Promise<void> {
  const { out, say } = context;
  const list = await LiveList.open(out, columns);
  const { status } = await waitFor(context, api, {
    subject: `the scan ${id}`,
    stateOf: (scan: Scan) => textOf(scan.status),
    slowestMs: SLOWEST_POLL_MS,
    resume: command("scans", "wait", id),
    // The scan is read first, so that the last rows are read after it has ended.
    async read(reader) {
      const scan = await getScan(reader, id);
      for (const row of await readNew(reader)) await list.add(row);
      return scan;
    },
    hasEnded: (scan) => hasEnded(scan) || out.closed,
  });
  if (!out.closed && context.progress.isShown) say.line(`The scan ${id} is ${textOf(status)}`);
}
