import { route } from "../../../api/operations.ts";
import { omit } from "../../../cli/steps/answer.ts";
import { CliError, Exit, ignoringGone } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import { Anything } from "../../../http/response.ts";
import type { Row } from "../../../http/rows.ts";
import { asRecord, toJsonText } from "../../../input/json.ts";
import { union } from "../../../input/sets.ts";
import { domains } from "../../assets/resources/domains.ts";
import { createSchedule, templateOf } from "../../schedules/resources.ts";
import { hashOf } from "../../vulnerabilities/fingerprints.ts";
import type { Job } from "../steps/job.ts";
import { sendAgainSafely } from "./declare.ts";
import type { Step } from "./kind.ts";

/** How often one schedule may have been made and deleted again while its keys last, which is a day. */
const MOST_KEYS = 20;

/**
 * The idempotency key follows from the request, so two machines make one schedule between them. A key that brings
 * back a schedule which has since been renamed or deleted is followed by one that adds its id.
 */
export async function createOnce({ api, planner }: Job, { kind, former }: Step, fields: Row): Promise<Row> {
  const body = { ...former?.options, ...fields };
  const earlier = await planner.rows(kind);
  const used = [former?.id];
  while (used.length <= MOST_KEYS) {
    const { id } = await createSchedule(api, body, `apply-${hashOf(toJsonText([body, used]))}`);
    used.push(id);
    if (earlier.some((one) => one.id === id)) continue;
    const made = await templateOf(api, id).catch(ignoringGone);
    if (made) return { id, name: made.name, isPaused: false };
    // Should it only be slow to show, it must not stay beside the next.
    await sendAgainSafely(api, "schedules.delete", [id]).catch(ignoringGone);
  }
  throw new CliError(Exit.failure, "not_applied", "the platform answers only with schedules that are gone");
}

/** A pause comes first and a resumption last, so that no run starts halfway. */
export async function updateInOrder(
  { api }: Job,
  { id = "" }: Step,
  { isPaused, ...fields }: Row,
): Promise<void> {
  const bodies = [
    isPaused === true && { action: "pause" },
    Object.keys(fields).length > 0 && omit(fields, ["repository_branches"]),
    isPaused === false && { action: "resume" },
  ];
  for (const body of bodies) if (body) await sendAgainSafely(api, "schedules.update", [id], body);
}

/** Has the platform look for the proofs, and holds back the schedules of the domains that still lack one. */
export async function verifyDomains({ api }: Job, steps: Step[]): Promise<void> {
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
