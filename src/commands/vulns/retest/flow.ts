import { type Finding, isDismissal, updateFinding } from "../../../api/findings.ts";
import { type Operation, route } from "../../../api/operations.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { FlagScope } from "../../../cli/input.ts";
import type { Session } from "../../../cli/session.ts";
import { isProvenFor, proofNote } from "../../../domain/findings/proof.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { type Retest, Retester } from "../../../domain/retests/retester.ts";
import { retestLock } from "../../../domain/retests/steps.ts";
import type { SourceInput } from "../../../domain/source/flags.ts";
import type { Source } from "../../../domain/source/source.ts";
import { tellSource } from "../../../domain/source/steps/listing.ts";
import { openSource } from "../../../domain/source/steps/opening.ts";
import { withUpload } from "../../../domain/source/steps/uploading.ts";
import { type CliError, Exit, failedWith, toCliError, usageError } from "../../../errors.ts";
import { outcomeOfFailure, runBatch } from "../../../http/batch.ts";
import { DEFAULT_MAX_WAIT_MS } from "../../../http/polling.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import { showSelection } from "../selection.ts";

// The steps of a retest, for `vulns retest` and `vulns fix --retest`.

export const RETEST_OPERATIONS: Operation[] = [
  "findings.retest",
  "findings.update",
  "findings.list",
  "scans.retests",
];

export const MAX_WAIT = flag.duration("Stop waiting after this long, such as 90m; 12h if left out");

export const CLOSE = flag.toggle("Leave a finding fixed if the retest confirms that, and not in_progress");

/** The scope of a flag that retests local source. */
export const toReopen = (name: string): FlagScope => ({
  scope: "vulnerabilities:write",
  when: `with ${name}, unless --close is given`,
  onlyFor: (_, typed) => !typed.close,
});

export interface RetestRow extends Omit<Retest, "outcome"> {
  /** `unfinished`: the retest was started, and has given no verdict. */
  outcome: Retest["outcome"] | ReturnType<typeof outcomeOfFailure> | "unfinished";
  error?: CliError;
}

interface Options extends SourceInput {
  yes: boolean;
  close: boolean;
  wait?: boolean;
  maxWait?: number;
}

/** Packs the source, and fails if a retest of it would prove nothing. Resolves with the findings' whole records too. */
export async function openForRetest(
  context: Context,
  session: Session,
  path: string,
  input: SourceInput,
  rows: Finding[],
) {
  const source = await openSource(context, path, input, session);
  const { requireRetestable } = await import("../../../domain/source/retest-check.ts");
  return { source, findings: await requireRetestable(session.api, source, rows) };
}

/** Asks, starts the retests, and waits for their verdicts if `wait` is set or there is source. */
export async function retest(
  context: Context,
  session: Session,
  rows: Finding[],
  input: Options,
): Promise<RetestRow[]> {
  const { ask, say } = context;
  const opened = input.source ? await openForRetest(context, session, input.source, input, rows) : undefined;
  const { source, findings = rows } = opened ?? {};
  const isProven = (finding: Finding): boolean =>
    !!source && !input.close && isProvenFor(finding, source.origin);
  const [proven, due] = [findings.filter(isProven), findings.filter((finding) => !isProven(finding))];
  for (const finding of proven)
    say.line(
      `A retest of this very code has confirmed the fix of ${nameOf(finding)}, so no other is bought.`,
    );
  const known = proven.map((finding): RetestRow => ({ finding, outcome: "fixed" }));
  if (due.length === 0) return known;

  const reopensFor = input.close ? undefined : source;
  if (reopensFor) requireUndecided(session, due);
  for (const finding of reopensFor ? due.filter(({ status }) => status === "fixed") : [])
    say.warn(
      `${nameOf(finding)} is closed as fixed already, and a confirmed fix leaves it so`,
      `if the fix is not deployed, run: ${reopening(session, finding)}`,
    );
  if (source) await tellSource(context, source);
  session.announce();
  if (!input.yes) await showSelection(context, due, false);
  const action = source ? "Upload this code, and retest" : "Retest";
  await ask.consent(input.yes, `${action} ${plural(due.length, "finding")}? This may spend credits.`);
  if (reopensFor) await requireWriteScope(session, due);
  const retester = new Retester(session.api);
  const started = await start(context, session, retester, due, source);
  if (input.wait || source) await finish(context, session, retester, started, input.maxWait, reopensFor);
  return [...known, ...started];
}

const reopening = ({ command }: Session, { id }: Finding): string =>
  command("vulns", "update", id, "--status", "in_progress");

/** The platform would replace the decision by `fixed`, and reopening the finding would end it for good. */
export function requireUndecided(session: Session, findings: Finding[]): void {
  const decided = findings.find(({ status }) => isDismissal(status));
  if (!decided) return;
  const why = `${nameOf(decided)} is ${textOf(decided.status)}, and a retest of local source would undo that decision`;
  throw usageError(why, `if that is meant, first run: ${reopening(session, decided)}`);
}

/** An API token does not tell its scopes, so an empty change tries whether a closed finding could be reopened. */
async function requireWriteScope({ api, identity }: Session, [finding]: Finding[]): Promise<void> {
  if (!finding || identity.kind === "device") return;
  await api.write({ ...route("findings.update", finding.id), body: {} }).catch((error: unknown) => {
    if (failedWith(error, Exit.denied, Exit.signIn, Exit.interrupted)) throw error;
  });
}

async function start(
  context: Context,
  session: Session,
  retester: Retester,
  findings: Finding[],
  source?: Source,
): Promise<RetestRow[]> {
  const unlock = await retestLock(session);
  context.holdInterrupts("Starting nothing new; the retests that have started go on.");
  const startAll = (upload?: string) =>
    context.progress.counting("Starting", (onProgress) =>
      runBatch(findings, { ...session.api.options, onProgress }, (finding) =>
        retester.start(finding, upload),
      ),
    );
  const startWith = async (upload: string): ReturnType<typeof startAll> => {
    const all = await startAll(upload);
    // If none has started, the upload is deleted again.
    if (all.every(({ error }) => error && error.exit !== Exit.unknownOutcome)) throw all[0]?.error;
    return all;
  };
  const starts = await (source ? withUpload(context, session, { source }, startWith) : startAll());
  unlock();
  return starts.map(
    ({ input: finding, value, error, started }) =>
      value ?? { finding, error, outcome: error ? outcomeOfFailure(error, started) : "failed" },
  );
}

/** Gives each row that has started its verdict. With `source`, a finding that the retest closes is reopened. */
async function finish(
  { say, clock, progress }: Context,
  session: Session,
  retester: Retester,
  rows: RetestRow[],
  maxWait = DEFAULT_MAX_WAIT_MS,
  source?: Source,
): Promise<void> {
  const { api } = session;
  const running = rows.filter(({ error }) => !error);
  const scanIds = running.map(({ scanId }) => scanId ?? "(not named yet)");
  if (running.length > 0) say.line(`Waiting for ${plural(running.length, "retest")}: ${firstOf(scanIds, 5)}`);
  const onTrouble = ({ message }: CliError): void =>
    say.warn(`cannot read a retest, and will keep trying: ${message}`);
  const wait = { deadline: clock.now() + maxWait, onTrouble };
  const staysOpen = ({ status }: Finding): boolean => !!source && status !== "fixed";

  const finishOne = async (row: RetestRow): Promise<Partial<RetestRow>> => {
    const verdict = await retester.finish(row, wait);
    const { finding, outcome } = verdict;
    if (!source || !staysOpen(row.finding) || outcome !== "fixed") return verdict;
    try {
      const changes = { status: "in_progress", note: proofNote(source.origin) };
      return {
        ...verdict,
        finding: { ...finding, ...(await updateFinding(api, finding.id, changes, finding)) },
      };
    } catch (thrown) {
      const error = toCliError(thrown);
      const message = `the fix is confirmed, but the platform has closed ${nameOf(finding)}, and it was not reopened: ${error.message}`;
      return {
        ...verdict,
        error: error.with({ exit: Exit.failure, message, fix: reopening(session, finding) }),
      };
    }
  };
  const ends = await progress.counting("Retested", (onProgress) =>
    runBatch(running, { ...api.options, onProgress }, finishOne),
  );
  for (const { input: row, value, error } of ends) {
    if (error && staysOpen(row.finding) && !/^(scan|login)_/.test(error.code))
      say.warn(
        `if its retest confirms the fix, the platform closes ${nameOf(row.finding)} before the fix is deployed`,
        `then run: ${reopening(session, row.finding)}`,
      );
    Object.assign(row, value ?? { outcome: "unfinished", error });
  }
}
