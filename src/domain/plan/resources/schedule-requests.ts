import { route } from "../../../api/operations.ts";
import { omit } from "../../../cli/steps/answer.ts";
import { afterChange, CliError, Exit, failedWith, isGone } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { type Pace, poll } from "../../../http/polling.ts";
import { Anything } from "../../../http/response.ts";
import type { Row } from "../../../http/rows.ts";
import { asRecord, toJsonText } from "../../../input/json.ts";
import { union } from "../../../input/sets.ts";
import { domains } from "../../assets/resources/domains.ts";
import { createSchedule, schedules, templateOf } from "../../schedules/resources.ts";
import { hashOf } from "../../vulnerabilities/fingerprints.ts";
import type { Job } from "../steps/job.ts";
import { sendAgainSafely } from "./declare.ts";
import { labelOf, type Step } from "./kind.ts";

/** How often one schedule may have been made and deleted again while its keys last, which is a day. */
const MOST_KEYS = 6;
const UNTIL_LISTED: Pace = { pauseMs: (index) => [250, 1000][index] };

/**
 * The idempotency key follows from the request, so two machines make one schedule between them. A key that brings
 * back a schedule which has since been renamed or deleted is followed by one that adds its id.
 */
export async function createOnce({ writer }: Job, { former, siblings }: Step, fields: Row): Promise<Row> {
  const body = { ...former?.options, ...fields };
  const used = [former?.id];
  while (used.length <= MOST_KEYS) {
    const { id } = await createSchedule(writer, body, `apply-${hashOf(toJsonText([body, used]))}`);
    used.push(id);
    if (!siblings.some((one) => one.id === id) && !(await isDeleted(writer, id, body.name)))
      return { id, isPaused: false };
  }
  throw new CliError(
    Exit.failure,
    "not_applied",
    "the platform answers with schedules that it does not list",
    {
      fix: "if this one was made and deleted several times today, change its name or wait a day",
    },
  );
}

/** In doubt it is not, since a wrong yes would buy a second one. A new record may be slow to show, but not to a write. */
async function isDeleted(api: Api, id: string, name: unknown): Promise<boolean> {
  const isMissing = (request: Promise<unknown>): Promise<boolean> => request.then(() => false, isGone);
  if (!(await isMissing(templateOf(api, id)))) return false;
  if (await poll(api, UNTIL_LISTED, () => schedules.find(api, [id])).catch(() => true)) return false;
  return isMissing(sendAgainSafely(api, route("schedules.update", id), { name }));
}

const pause = (api: Api, id = ""): Promise<unknown> =>
  sendAgainSafely(api, route("schedules.update", id), { action: "pause" });

/** A pause comes first and a resumption last, so that no run starts halfway. */
export async function updateInOrder(
  { writer }: Job,
  { id = "" }: Step,
  { isPaused, ...fields }: Row,
): Promise<void> {
  const send = (body: Row): Promise<unknown> => sendAgainSafely(writer, route("schedules.update", id), body);
  let hasChanged = isPaused === true;
  if (hasChanged) await pause(writer, id);
  try {
    if (Object.keys(fields).length > 0) await send(omit(fields, ["repository_branches"]));
    hasChanged ||= Object.keys(fields).length > 0;
    if (isPaused === false) await send({ action: "resume" });
  } catch (error) {
    if (!hasChanged || !failedWith(error, Exit.usage)) throw error;
    throw afterChange(error).with({ message: `only a part of the change was made: ${error.message}` });
  }
}

/** Holds back the schedules that must wait. One that is to be paused must not go on spending meanwhile. */
export async function holdBack(job: Job, steps: Step[]): Promise<void> {
  await verifyDomains(job, steps);
  for (const step of steps.filter(
    ({ problem, record, old, wanted }) => problem && record && wanted.paused && !old.paused,
  )) {
    await pause(job.api, step.id);
    job.context.say.line(`Paused the ${labelOf(step)}, whose other changes must wait.`);
  }
}

/** Has the platform look for the proofs, and holds back the schedules of the domains that still lack one. */
async function verifyDomains({ api }: Job, steps: Step[]): Promise<void> {
  const changes = steps.filter((step) => !step.problem);
  const wanted = union(changes.flatMap(({ waitsFor = [] }) => waitsFor));
  if (wanted.length === 0) return;
  const tries = await runBatch(wanted, api.options, ({ id = "" }) =>
    api.json({ ...route("domains.verify", id), repeatable: true }, Anything),
  );
  // A 2xx does not mean verified. Only the list tells.
  const unverified = new Set(
    (await domains.all(api)).flatMap(({ id, verified }) => (verified === false ? id : [])),
  );
  const missed = new Map(
    tries.filter(({ input }) => unverified.has(input.id ?? "")).map((one) => [one.input, one]),
  );
  for (const step of changes) {
    const own = (step.waitsFor ?? []).flatMap((domain) => missed.get(domain) ?? []);
    step.waitsFor = own.map(({ input }) => input);
    for (const { input, value } of own)
      input.proof = asRecord(value).verification ?? omit(asRecord(value), ["domain"]);
    const error = own.find((one) => one.error)?.error;
    if (own.length > 0) Object.assign(step, { problem: error ? "failed" : "waiting", error });
  }
}
