import { isResolvedStatus } from "../../api/findings.ts";
import { route } from "../../api/operations.ts";
import { type Run, retestsOf } from "../../api/retests.ts";
import { getScan, isUnderWay } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { showResult } from "../../cli/resource/writes.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { allWithDependencies } from "../../domain/findings/dependencies.ts";
import { retestLock } from "../../domain/retests/steps.ts";
import { scanId, scans } from "../../domain/scans/flags/catalog.ts";
import { targetsOf } from "../../domain/scans/targets.ts";
import { LISTING_FLAGS, sourceFlags } from "../../domain/source/flags.ts";
import type { Source } from "../../domain/source/source.ts";
import { listSource, tellSource } from "../../domain/source/steps/listing.ts";
import { openSource } from "../../domain/source/steps/opening.ts";
import { withUpload } from "../../domain/source/steps/uploading.ts";
import { alreadyRunning, fixIfUnknown, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { settle } from "../../http/read-back.ts";
import { asRecord } from "../../input/json.ts";
import { plural } from "../../terminal/words.ts";

const SOURCE_FLAGS = sourceFlags("to retest");

/** The findings are read first, to check that the upload has their code. */
const SOURCE: typeof SOURCE_FLAGS.source = {
  ...SOURCE_FLAGS.source,
  scopes: [{ scope: "uploads:write" }, { scope: "vulnerabilities:read" }],
};

export default defineCommand({
  summary: "Retest a scan's open findings, which may spend credits",
  about:
    "Nothing is started while retests of the scan are under way. A scan of uploaded source needs the current source, " +
    "with --source. To wait for the verdicts and gate on them, use `vulns retest --scan ID --wait`.",
  effect: "spend",
  scopes: ["scans:write", "scans:read"],
  operations: ["scans.retestAll", "scans.retests", "scans.get", "findings.list", "findings.get"],
  input: { id: scanId, ...SOURCE_FLAGS, source: SOURCE, ...LISTING_FLAGS, yes: flag.yes },
  examples: ["pentestctl scans retest scan_c104e751 --yes"],

  async run(context, input) {
    const { ask, say } = context;
    if (input.source && input.dryRun)
      return listSource(context, await openSource(context, input.source, input), input.leftOut);
    ask.requireConsent(input.yes, "a retest may spend credits, so it");
    const session = await connect(context);
    const { api, command } = session;
    const { id } = await chooseRecord(context, api, scans, input.id);
    const source = input.source ? await openSource(context, input.source, input, session) : undefined;
    if (source) await requireCodeOf(api, id, source);
    session.announce();
    if (source) await tellSource(context, source);
    await ask.consent(input.yes, `Retest the open findings of the scan ${id}? This may spend credits.`);

    await retestLock(session);
    const read = (reader: Api): Promise<Run[]> => retestsOf(reader, id);
    const before = await read(api);
    const fix = command("scans", "retests", id);
    const running = before.filter(({ retest_status }) => isUnderWay(retest_status)).length;
    if (running > 0) throw alreadyRunning(`the scan ${id} has ${plural(running, "retest")} under way`, fix);
    const scan = source ? undefined : await getScan(api, id);
    if (scan?.has_code_upload && targetsOf(scan).length === 0)
      throw usageError(
        `the scan ${id} is of uploaded source, so its retest needs the current code`,
        "add --source",
      );
    const isNew = (run: Run, earlier: Run[]): boolean =>
      !earlier.some(({ retest_scan_id: other }) => other === run.retest_scan_id);
    const retest = (body: object): Promise<unknown> =>
      settle(
        api,
        { ...route("scans.retestAll", id), body },
        {
          before,
          read,
          shows: (runs, earlier) => runs.some((run) => isNew(run, earlier)),
          answer: (runs) => ({ runs }),
        },
      ).catch(fixIfUnknown(fix));
    context.holdInterrupts();
    const answer = await (source
      ? withUpload(context, session, { source }, (upload) => retest({ upload_ids: [upload] }))
      : retest({}));
    say.done(`Asked for the retests of the scan ${id}`);
    say.line(`To see how they go: ${fix}`);
    await showResult(context, asRecord(answer));
  },
});

async function requireCodeOf(api: Api, scan_id: string, source: Source): Promise<void> {
  const { rows } = await allWithDependencies(api, { query: { scan_id } }, "if allowed");
  const open = rows.filter(({ status }) => status === "snoozed" || !isResolvedStatus(status));
  await (await import("../../domain/source/retest-check.ts")).requireRetestable(api, source, open);
}
