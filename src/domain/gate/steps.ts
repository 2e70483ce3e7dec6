import type { Scan } from "../../api/scans.ts";
import type { Context } from "../../cli/context.ts";
import type { Parsed } from "../../cli/flags.ts";
import { connect, type Session } from "../../cli/session.ts";
import type { Setting } from "../../config/preferences.ts";
import { CliError, Exit, outputClosed, toCliError, unlessStopped } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { dependenciesOf } from "../findings/flags/dependencies.ts";
import { kindOf, lineIn, mainFileOf } from "../findings/location.ts";
import { limitsOf, rulesOf, type SlaInput, storedSla } from "../vulnerabilities/flags.ts";
import { Reader } from "../vulnerabilities/reader.ts";
import { type Compared, comparedJson, lineOf } from "../vulnerabilities/views.ts";
import { openBaseline } from "./flags/baseline.ts";
import type { JUDGING_FLAGS } from "./flags/gate.ts";
import { checkStepSummary, type Report, writeReport } from "./flags/reports.ts";
import { type Evidence, type Gate, judge, type Verdict } from "./gate.ts";
import { type Ruling, rulingJson, rulingView } from "./views/ruling.ts";

// The steps of every command that has a gate: prepare it, judge, and report the verdict.

/** GitHub shows no more annotations than this in a job. */
const MAX_IN_LOG = 50;

/** A gate, with the reports to write. */
export interface Gating extends Gate {
  reports: Report[];
  /** The stored settings that changed its rule, which the verdict names. */
  settings: Setting[];
}

type GateInput = Partial<Parsed<typeof JUDGING_FLAGS> & SlaInput> & Pick<Gating, "failOn">;

/** Connects, and checks what it can before a scan is bought. Without --fail-on or an SLA there is no gate. */
export async function prepareGate(
  context: Context,
  input: GateInput,
): Promise<{ session: Session; gate?: Gating }> {
  const { failOn, report: reports = [], allowPartial = false } = input;
  await checkStepSummary(context, reports);
  const session = await connect(context);
  // A setting is the default of a flag, so it holds only for a command that has the flag.
  const slaInput = { sla: input.sla, noSla: input.noSla ?? true };
  const sla = limitsOf(context, slaInput);
  if (!failOn && !sla) return { session };

  const baseline = input.baseline ? await openBaseline(context, session.api, input.baseline) : undefined;
  const storedMatch = "match" in input && !input.match ? context.preferences.get("match") : undefined;
  const gate: Gating = {
    ...rulesOf(context, input, baseline && "scan" in baseline ? baseline.scan : !!baseline),
    reopen: async (origin) =>
      (await import("../source/steps/opening.ts")).reopenSource(context, session, origin),
    failOn,
    sla,
    baseline,
    includeEarlier: !input.noIncludeEarlier,
    dependencies: dependenciesOf(input),
    allowPartial,
    reports,
    settings: [storedSla(context, slaInput), storedMatch].filter((setting) => setting !== undefined),
    requireLogin: !input.noRequireLogin,
  };
  return { session, gate };
}

/** A finding whose detail is refused stays open, so a gate can go on without it. */
export const gateReader = (api: Api): Reader => new Reader(api, { details: "if allowed" });

/** Judges the evidence. If only unread findings stop it from passing, it throws, with `fix` as the way to try again. */
export async function reachVerdict(
  reader: Reader,
  gate: Gate,
  evidence: Evidence,
  fix: string,
): Promise<Verdict> {
  const verdict = await judge(reader, gate, evidence);
  const gaps = verdict.gaps.filter(({ waivedBy }) => !waivedBy);
  const [gap] = gaps;
  if (!gap || verdict.blocking.length > 0 || gaps.some(({ kind }) => kind === "untested")) return verdict;
  const message = `${gap.problem}, so the gate cannot pass${gap.advice ? `. ${gap.advice}` : ""}`;
  throw new CliError(Exit.temporary, "list_incomplete", message, {
    fix,
    instead: "add --allow-partial, to judge what can be read",
  });
}

/** Prints the verdict and writes its reports. It throws unless the gate passed and all of that was written. */
export async function conclude(
  context: Context,
  reader: Reader,
  { reports }: Gating,
  unlocated: Ruling,
): Promise<void> {
  const { out, say } = context;
  const ruling =
    reports.length > 0 || unlocated.scan?.has_code_upload ? await located(reader, unlocated) : unlocated;
  const unwritten: CliError[] = [];
  const note = (error: unknown): unknown => unwritten.push(toCliError(error));
  for (const report of reports) await writeReport(context, report, ruling).catch(note);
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

/** Adds the file and the line to the worst blocking findings, since a list row may lack them. */
async function located(reader: Reader, ruling: Ruling): Promise<Ruling> {
  const locate = async (one: Compared, index: number): Promise<Compared> => {
    const { finding } = one;
    if (index >= MAX_IN_LOG || kindOf(finding) !== "code") return one;
    const detail = mainFileOf(finding) ? finding : await reader.requireDetail(finding).catch(unlessStopped);
    const full = { ...finding, ...detail };
    const file = mainFileOf(full);
    return file ? { ...one, finding: { ...finding, location: { file, line: lineIn(full) } } } : one;
  };
  return { ...ruling, blocking: await Promise.all(ruling.blocking.map(locate)) };
}

export function endedBadly(scan: Scan | undefined): CliError | undefined {
  if (!scan || scan.status === "completed") return undefined;
  return new CliError(Exit.failure, `scan_${scan.status}`, `the scan ${scan.id} ended as ${scan.status}`);
}

async function show({ out, say }: Context, ruling: Ruling): Promise<void> {
  if (!out.isJson)
    return out.list(ruling.blocking, rulingView(ruling, out.listFormat === "markdown"), comparedJson);
  for (const line of [...ruling.advice, ...ruling.caveats]) say.line(line);
  await out.record(rulingJson(ruling));
}

/** Stdout may go to a file, and a failed job must say why. */
function nameInLog({ say, system }: Context, { blocking }: Ruling): void {
  if (system.stdout.isTTY) return;
  for (const one of blocking.slice(0, MAX_IN_LOG)) say.line(`Blocking: ${lineOf(one)}`);
  if (blocking.length > MAX_IN_LOG)
    say.line(`Blocking: ${blocking.length - MAX_IN_LOG} more, none of them worse`);
}
