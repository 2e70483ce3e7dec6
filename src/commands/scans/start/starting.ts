import { type Finding, listFindings } from "../../../api/findings.ts";
import type { Operation } from "../../../api/operations.ts";
import {
  hasEnded,
  isUnderWay,
  latestScans,
  type Scan,
  type StartedScan,
  startScan,
} from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Session } from "../../../cli/session.ts";
import { explainKeyed, idempotencyKeyFlag, type Key } from "../../../cli/steps/idempotency.ts";
import { afterPurchase } from "../../../cli/steps/waiting.ts";
import { assets } from "../../../domain/assets/flags/catalog.ts";
import { type Dependencies, readDependencies } from "../../../domain/findings/dependencies.ts";
import type { Gating } from "../../../domain/gate/steps.ts";
import { targetsOf } from "../../../domain/scans/targets.ts";
import { Exit, ignoring, toCliError } from "../../../errors.ts";
import type { Api, ApiRequest, Query } from "../../../http/client.ts";
import { readBefore } from "../../../http/read-back.ts";
import { nameAndId, textOf } from "../../../terminal/view.ts";
import { showScan } from "../views.ts";
import { GATE_FLAGS, resumeCommand, WAITS } from "../wait/flags.ts";
import { waitAndJudge } from "../wait/waiting.ts";

/** What a command takes that starts a scan. */
export const STARTING_FLAGS = {
  idempotencyKey: idempotencyKeyFlag("scan"),
  wait: flag.toggle("Wait until the scan has ended", { scopes: [WAITS] }),
  ...GATE_FLAGS,
};

export const STARTING_OPERATIONS: Operation[] = [
  "scans.list",
  "scans.get",
  "scans.update",
  ...assets.operations,
];

/** Says truly whether a scan was bought: a key that was used before gets the earlier scan, in the same answer. */
export async function buyScan(
  context: Context,
  { api, command }: Session,
  request: ApiRequest,
  key: Key,
  original?: string,
): Promise<StartedScan> {
  const { say } = context;
  const before = key.isGiven ? await readBefore(api, latestScans) : [];
  if (!key.isGiven) say.note("Starting a pentest, which spends credits.");
  context.holdInterrupts();
  const { started, isReplay } = await startScan(api, request, key.value, original).catch(
    explainKeyed(key, "scan", command("scans", "list")),
  );

  const name = nameAndId(started.title, started.scan_id);
  const earlier = before?.find(({ id }) => id === started.scan_id);
  if (earlier || (key.isGiven && (isReplay || (!before && hasEnded(started))))) {
    const { title, status } = { ...started, ...earlier };
    return { ...started, ...replayOf(context, { id: started.scan_id, title, status }) };
  }
  say.done(`Started ${name}${key.isGiven ? ", which spends credits" : ""}`);
  if (!before)
    say.note("If this key was used in the last 24 hours, that is the earlier scan, and nothing was bought.");
  return started;
}

/** The scan that a key has bought before, in the shape of a start's answer. */
export function replayOf({ say }: Context, { id, title, status }: Scan): StartedScan {
  const name = nameAndId(title, id);
  say.done(
    `This key was used before, so nothing was bought. The earlier scan, ${name}, is ${textOf(status)}.`,
  );
  return { scan_id: id, title, status, replayed: true };
}

/** A script says with its key whether it means a new scan. A person is asked, if one of the same targets is under way. */
export async function confirmAnother(
  { ask }: Context,
  api: Api,
  { yes, idempotencyKey }: { yes: boolean; idempotencyKey?: string },
  describe: (reader: Api) => Promise<Scan>,
): Promise<void> {
  const keyOf = (scan: Scan): string => targetsOf(scan).sort().join();
  if (yes || idempotencyKey || !ask.available) return;
  // Starting a scan needs no scope to read one.
  const wanted = await describe(api.quietly).catch(ignoring(Exit.denied));
  if (!wanted || !keyOf(wanted)) return;
  const scans = await latestScans(api.quietly).catch(ignoring(Exit.denied));
  const running = scans?.find((scan) => isUnderWay(scan.status) && keyOf(scan) === keyOf(wanted));
  if (running) await ask.consent(false, `The scan ${running.id} of these targets is under way. Buy another?`);
}

/** Shows the scan that was started, or waits for it and gates on it. */
export async function followStart(
  context: Context,
  session: Session,
  started: StartedScan,
  { wait, gate, maxWait }: { wait: boolean; gate?: Gating; maxWait?: number },
): Promise<void> {
  const { scan_id: id, ...fields } = started;
  const resume = resumeCommand(context, session, id);
  if (!wait && !gate && maxWait === undefined) {
    context.say.line(`To wait for it: ${resume}`);
    return showScan(context, session.api, { ...fields, id }, { json: started });
  }
  await waitAndJudge(context, session, { id, gate, maxWait }).catch((error: unknown) => {
    throw afterPurchase(toCliError(error), "scan", resume);
  });
}

/** A missing scope should fail before the credits are spent, not hours later. */
export async function proveGateCanRead(api: Api, dependencies: Dependencies): Promise<void> {
  const peek = (reader: Api, finding_type?: Query[string]): Promise<Finding[]> =>
    listFindings(reader, { query: { finding_type } }, 1).all();
  const once = api.with({ tries: 1 });
  await (dependencies === "required" ? readDependencies(api, dependencies, peek) : peek(once)).catch(
    ignoring(Exit.temporary, Exit.failure),
  );
}
