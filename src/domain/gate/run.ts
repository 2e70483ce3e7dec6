import type { Scan } from "../../api/scans.ts";
import type { Context } from "../../cli/context.ts";
import type { Parsed } from "../../cli/flags.ts";
import { connect, type Session } from "../../cli/session.ts";
import { CliError, Exit, outputClosed, toCliError } from "../../errors.ts";
import { plural } from "../../terminal/words.ts";
import type { Details } from "../findings/details.ts";
import { comparedJson, lineOf } from "../vulnerabilities/views.ts";
import { openBaseline } from "./flags/baseline.ts";
import type { JUDGING_FLAGS } from "./flags/gate.ts";
import { beginReports, type Report, writeReport } from "./flags/reports.ts";
import type { Gate, Verdict } from "./gate.ts";
import { type Ruling, rulingJson, rulingView } from "./views/ruling.ts";

const MOST_IN_LOG = 50;

/** A gate, with where its verdict goes. */
export type Gating = Gate & { reports: Report[]; requireLogin?: boolean };

/** Connects, and checks all that a gate needs before it has a scan. There is no gate without a rule. */
export async function prepareGate(
  context: Context,
  input: Parsed<typeof JUDGING_FLAGS> & Pick<Gating, "failOn" | "sla" | "requireLogin">,
): Promise<{ session: Session; gate?: Gating }> {
  const { failOn, sla, includeDependencies, allowPartial, carryTriage, match, report: reports } = input;
  await beginReports(context, reports, input.baseline);
  const session = await connect(context);
  if (!failOn && !sla) return { session };
  const baseline = input.baseline ? await openBaseline(context, session.api, input.baseline) : undefined;
  return {
    session,
    gate: {
      failOn,
      sla,
      includeDependencies,
      allowPartial,
      baseline,
      carryTriage,
      match,
      reports,
      requireLogin: input.requireLogin,
    },
  };
}

/** Tells the verdict everywhere that it is wanted, and throws unless the gate has passed and all that is written. */
export async function conclude(
  context: Context,
  details: Details,
  { reports }: Pick<Gating, "reports">,
  ruling: Ruling,
): Promise<void> {
  const { out, say } = context;
  const unwritten: CliError[] = [];
  const note = (error: unknown): unknown => unwritten.push(toCliError(error));
  for (const report of reports) await writeReport(context, details, report, ruling).catch(note);
  if (!reports.some(({ kind }) => kind === "github")) nameInLog(context, ruling);
  await show(context, ruling).catch(note);

  const { scan, passed, cause } = ruling;
  const failure =
    endedBadly(scan) ??
    (passed ? unwritten.pop() : new CliError(Exit.checkFailed, "gate_failed", `the gate failed: ${cause}`));
  for (const { message } of unwritten) say.warn(message);
  if (failure) throw failure;
  if (out.closed) throw outputClosed("stdout was closed before the gate's verdict was written");
}

export function endedBadly(scan: Scan | undefined): CliError | undefined {
  if (!scan || scan.status === "completed") return undefined;
  return new CliError(Exit.failure, `scan_${scan.status}`, `the scan ${scan.id} ended as ${scan.status}`);
}

async function show({ out, say }: Context, ruling: Ruling): Promise<void> {
  if (!out.isJson)
    return out.list(ruling.blocking, rulingView(ruling, out.listFormat === "markdown"), comparedJson);
  for (const caveat of ruling.caveats) say.line(caveat);
  await out.record(rulingJson(ruling));
}

/** Stdout may go to a file, and a failed job must say why. */
function nameInLog({ say, system }: Context, { blocking }: Ruling): void {
  if (system.stdout.isTTY) return;
  for (const one of blocking.slice(0, MOST_IN_LOG)) {
    say.line(`Blocking: ${lineOf(one)}`);
  }
  if (blocking.length > MOST_IN_LOG)
    say.line(`Blocking: ${blocking.length - MOST_IN_LOG} more, none of them worse`);
}

/** The error for a gate that has not seen all the evidence, with the likeliest way to see it. */
export function incomplete(
  { includeDependencies }: Gate,
  { count, reach, areDependencies }: NonNullable<Verdict["unseen"]>,
  again: (...more: string[]) => string,
): CliError {
  const message = [
    `the scan counts ${plural(count, "finding")} that the list does not have, so the gate cannot pass`,
    !includeDependencies && "A supply-chain scan needs --include-dependencies",
    reach === "unknown" &&
      !areDependencies &&
      "If this token is limited to a business unit, --allow-partial gates on its own findings",
  ];
  const fix = areDependencies ? again("--include-dependencies") : again();
  return new CliError(Exit.temporary, "list_incomplete", message.filter(Boolean).join(". "), { fix });
}
