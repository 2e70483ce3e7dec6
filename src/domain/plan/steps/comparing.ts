import type { PlainRecord } from "../../../api/records.ts";
import { CliError, Exit } from "../../../errors.ts";
import { poll } from "../../../http/polling.ts";
import { MAX_DELAY_MS } from "../../../http/read-back.ts";
import { groupBy } from "../../../input/grouping.ts";
import { textOf } from "../../../terminal/view.ts";
import { nameKeyOf } from "../file.ts";
import type { Former } from "../ledger.ts";
import { identityOfEntry, wordsFor } from "../pairing.ts";
import { isChange, type Kind, type Step } from "../resources/kind.ts";
import { guardDependents } from "./dependents.ts";
import type { Job } from "./job.ts";
import { Planner, type PlanOptions } from "./planner.ts";
import { Snapshot } from "./snapshot.ts";

// A whole file against the platform, and against what earlier runs on this machine left unfinished.

export interface Plan {
  /** The file's entries, and then the deletions, in the order in which they are applied. */
  steps: Step[];
  /** The records that the file does not have, and that stay. */
  unlisted: Step[];
}

/** What names a step's entry in the ledger. */
export function entryKeyOf({ kind, entry, parent }: Step): string {
  return [parent && formerKeyOf(parent), kind.key, entry && identityOfEntry(kind, entry)].join(" ");
}

/** The same for the record that it replaces. This goes by the name alone, since the rest may yet be corrected. */
export function formerKeyOf({ kind, name, parent }: Step): string {
  return [parent && formerKeyOf(parent), "former", kind.key, kind.spelling(name)].join(" ");
}

/** Compares at once, and writes nothing. */
export async function compareNow(job: Job, snapshot = new Snapshot(job.api)): Promise<Plan> {
  const { kinds, order } = job;
  const planner = new Planner(snapshot, optionsOf(job));
  const isWanted = ({ entry, action }: Step, kind: Kind): boolean =>
    entry?.within.has(kind) || (action === "delete" && order.prune.includes(kind));
  const all = await planner.stepsOf(kinds, isWanted);
  const byKind = groupBy(all, ({ kind }) => kind);
  for (const [kind, steps] of byKind) addHistory(job, kind, steps);
  const deletions = [...byKind.values()]
    .reverse()
    .flatMap((some) => some.filter(({ action }) => action === "delete"));
  const steps = [...all.filter(({ entry }) => entry), ...deletions];
  await guardDependents(planner, order.kinds, steps);
  return { steps, unlisted: all.filter((step) => !step.entry && !isChange(step) && step.kind.delete) };
}

/** First waits for any create that got no answer, and may still take effect. */
export async function compareSettled(job: Job): Promise<Plan> {
  const { api, ledger } = job;
  const { clock, say } = job.context;
  // A killed run could not note when its connection broke, but that was before now.
  const latest = clock.now() + MAX_DELAY_MS;
  const doubtOf = (step: Step): number =>
    (step.action === "create" && !step.obstacle && ledger.get(entryKeyOf(step))?.unsure_until) || 0;
  const unsureUntil = ({ steps }: Plan): number =>
    steps.reduce((until, step) => Math.max(until, doubtOf(step)), 0);
  const list = (kind: Kind, id?: string): Promise<PlainRecord[]> =>
    kind.secrets?.settledList(job) ?? kind.list(api, id);

  let plan = await compareNow(job, new Snapshot(api, list));
  const deadline = Math.min(latest, unsureUntil(plan));
  if (clock.now() < deadline) {
    say.line(`Waiting up to ${MAX_DELAY_MS / 1000} s for a new record that the platform does not list yet.`);
    await poll(api, { pauseMs: () => 2000, startsWithPause: true, deadline }, async () => {
      plan = await compareNow(job, new Snapshot(api, list));
      return unsureUntil(plan) <= clock.now();
    });
  }
  for (const step of plan.steps) {
    const isUnfinished = step.former && step.changes.some(({ isUnseen }) => !isUnseen);
    if (!step.entry || !step.record || isUnfinished || step.action === "replace") continue;
    for (const key of [formerKeyOf(step), entryKeyOf(step)]) await ledger.forget(key);
  }
  return plan;
}

function optionsOf(job: Job): PlanOptions {
  const { file, order, input, session, sent } = job;
  return {
    file,
    prune: order.prune,
    isCheck: input.check,
    sent,
    formerOf: (step) => formerOf(job, step),
    resolveUnit(typed, { step, planner }) {
      // However a unit is spelled, it differs, and that is all that a check has to know.
      const isOther = textOf(step.old.business_unit).toLowerCase() !== typed.toLowerCase();
      return input.check && isOther ? typed : job.resolveUnit(typed, planner);
    },
    fixForDuplicates({ key, secrets }, duplicates) {
      const [useless] = secrets?.lostAmong(job, duplicates) ?? [];
      const command = session.command(key, "delete", useless ?? "ID");
      return secrets && (useless ? command : `delete the one whose secret no receiver has: ${command}`);
    },
  };
}

/** A record that somebody else has made in its place takes nothing over. */
function formerOf({ ledger }: Job, step: Step): Former | undefined {
  const { former } = ledger.get(formerKeyOf(step)) ?? {};
  const { made, unsure_until } = ledger.get(entryKeyOf(step)) ?? {};
  const isOurs = !step.id || (former?.id !== step.id && (made ? made === step.id : unsure_until));
  return isOurs ? former : undefined;
}

/** Of a secret that was lost, or a record that was made under another name. */
function addHistory(job: Job, { secrets, spelling }: Kind, steps: Step[]): void {
  const listed = steps.flatMap(({ entry, record }) => (entry && record) || []);
  const [lost, older] = [secrets?.lostAmong(job, listed), secrets?.respelled(job)];
  const names = new Map(steps.flatMap(({ entry, id, name }) => (entry ? [] : [[id, name]])));
  for (const step of steps) {
    if (step.id && lost?.has(step.id)) step.problem = "secret_lost";
    if (step.action !== "create") continue;
    const made = job.ledger.get(entryKeyOf(step))?.made ?? older?.get(spelling(step.name));
    if (made && names.has(made)) step.obstacle = respelled(step.kind, made, names.get(made));
  }
}

export function respelled(kind: Kind, id: string, name: unknown): CliError {
  const key = nameKeyOf(kind);
  const message = `${id} was created for an entry of the file, but the platform spells its ${wordsFor(key)} ${textOf(name)}`;
  return new CliError(Exit.failure, `${key}_respelled`, message, {
    fix: "use that spelling in the file, or other machines will create it again",
  });
}
