import type { PlainRecord } from "../../../api/records.ts";
import { omit } from "../../../cli/steps/answer.ts";
import { nextRuns, runsBetween, runTimes } from "../../../input/cron.ts";
import { groupBy, keptIn } from "../../../input/grouping.ts";
import { asRecord, textsIn } from "../../../input/json.ts";
import { without } from "../../../input/sets.ts";
import { DAY_MS } from "../../../input/time.ts";
import { textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";
import { SCAN_FIELDS, usualEngagement } from "../../scans/flags/options.ts";
import {
  loginStays,
  loginsIn,
  schedules,
  TIMING_FLAGS,
  targetsOf,
  templateOf,
} from "../../schedules/resources.ts";
import type { Values } from "../file.ts";
import type { Planner } from "../steps/planner.ts";
import { keyOf, keysOf, kindOf, PROSE } from "./declare.ts";
import { type Field, isNew, mistakeIn, type Step } from "./kind.ts";
import { idsOf } from "./references.ts";
import { createOnce, holdBack, updateInOrder } from "./schedule-requests.ts";
import { TARGETS } from "./schedule-targets.ts";
import { usersOn } from "./schedule-users.ts";

const { name, cron, timezone } = TIMING_FLAGS;
const { tier, maxBudget, focus, concerns, context, engagementType, internalTarget, connector } = SCAN_FIELDS;

/** Those that are fixed are not among the published fields of an update. */
const FIELDS: Record<string, Field> = {
  name: keyOf(name, { field: "name", isRequired: "always" }),
  cron: keyOf(cron, { isRequired: "to create", of: (record) => textOf(record.cron) || undefined }),
  ...keysOf({ timezone }, { isRequired: "to create", help: "The time zone of cron, such as Europe/Berlin" }),
  paused: { help: "Whether it starts no pentests", field: "isPaused", type: "boolean", isLater: true },
  ...TARGETS,
  internal_targets: keyOf(internalTarget, {
    help: "IP addresses, ranges or hosts in a private network",
    isFixed: true,
  }),
  connector: keyOf(connector, { help: "The id of the connector that reaches them", isFixed: true }),
  ...keysOf(
    { engagementType },
    { help: "The kind of pentest, which by default follows from the targets", isFixed: true },
  ),
  ...keysOf({ tier, maxBudget }, { mayBeHidden: true }),
  ...keysOf({ focus, concerns, context }, { ...PROSE, isFixed: true }),
};

/** What a template has, and a new schedule cannot take over. */
const UNCOPIED = ["credentials", "headers", "action_approvals"];

const valuesOf = ({ old, wanted }: Step): Values => ({ ...old, ...wanted });

export const scheduleKind = kindOf(schedules, {
  key: "schedules",
  fields: FIELDS,
  operations: ["schedules.template"],
  toWait: ["domains.verify"],
  takesId: true,

  async detail(api, id) {
    const template = await templateOf(api, id);
    const named = [...Object.values(FIELDS).map(({ field }) => field), "repository_branches", ...UNCOPIED];
    const options = Object.entries(omit(template, named)).filter(([, value]) => value !== null);
    return { ...template, options: Object.fromEntries(options) };
  },

  exported({ old }) {
    const [domain, ...more] = textsIn(old.domains);
    const short = (item: string): string =>
      more.length === 0 && item.startsWith(`${domain}/`) ? item.replace(`${domain}/`, "") : item;
    return { test_users: textsIn(old.test_users).map(short) };
  },

  complete,
  twins: {
    // Times that are spelled otherwise are the same times.
    mayDiffer: ["name", "cron", "timezone"],
    among: twinsAmong,
  },

  explain(step, planner) {
    if (step.action === "delete") return;
    explainSpending(step, planner.api.options.clock.now());
    explainDomains(step);
    if (step.action === "replace") explainReplacement(step);
  },

  start: holdBack,
  create: createOnce,
  update: updateInOrder,
});

/** The kind of pentest follows the targets unless it was chosen, and the test users follow the domains. */
async function complete(step: Step, planner: Planner): Promise<void> {
  const { old, wanted } = step;
  const isFirst = !step.record && !step.former;
  const { domains, repos, internal_targets } = valuesOf(step);
  const differs = (key: string): boolean => key in wanted && String(wanted[key]) !== String(old[key]);
  const usual = usualEngagement(domains, internal_targets);
  if (isFirst || ["domains", "repos", "internal_targets"].some(differs)) {
    if ([domains, repos, internal_targets].flatMap(textsIn).length === 0)
      throw mistakeIn(step, "this schedule tests nothing; give it domains, repos or internal_targets");
    if (isFirst || old.engagement_type === usualEngagement(old.domains, old.internal_targets))
      wanted.engagement_type ??= usual;
  }
  if (
    wanted.engagement_type === "live_test" &&
    usual !== "live_test" &&
    ["engagement_type", "domains"].some(differs)
  )
    throw mistakeIn(step, "a live_test needs a domain", { key: "engagement_type" });
  if (!wanted.test_users && without(textsIn(old.domains), textsIn(domains)).length > 0)
    await dropUsers(step, planner);
}

/** Those that test the same at the same times. The times are worked out only where the targets match. */
function twinsAmong(others: PlainRecord[], now: number): (step: Step) => PlainRecord[] {
  const byTargets = groupBy(others, targetsOf);
  const byTimes = new Map<PlainRecord[], Map<string, PlainRecord[]>>();
  return (step) => {
    const { domains, repos, internal_targets, cron, timezone } = step.wanted;
    const ids = { domain_ids: idsOf(step, "domains", domains), repository_ids: idsOf(step, "repos", repos) };
    const some = byTargets.get(targetsOf({ ...ids, internal_targets }));
    if (!some) return [];
    const times = keptIn(byTimes, some, () => groupBy(some, (one) => runTimes(now, one.cron, one.timezone)));
    return times.get(runTimes(now, cron, timezone) ?? "") ?? [];
  };
}

/** Beyond this, counting the runs tells no more. */
const MOST_RUNS = 60;

function explainSpending(step: Step, now: number): void {
  const { cron, timezone, paused, tier } = valuesOf(step);
  if (paused || step.changes.every(({ key }) => key === "name")) return;
  step.spends = `Each run spends credits${!tier && isNew(step) ? ", at the platform's default tier" : ""}.`;
  // The platform may hold an expression or a zone that we cannot read.
  const count = runsBetween(now, now + 30 * DAY_MS, cron, timezone, MOST_RUNS + 1);
  if (count === undefined) return;
  const [next] = nextRuns(textOf(cron), textOf(timezone), 1, now);
  const runs = count > MOST_RUNS ? `Over ${MOST_RUNS} runs` : plural(count, "run");
  step.spends += ` ${runs} in the next 30 days${next ? `; the next is on ${next} (${timezone})` : ""}.`;
}

function explainDomains(step: Step): void {
  const had = new Set(isNew(step) ? [] : textsIn(step.old.domains));
  const added = [...(step.refers.domains ?? [])].flatMap(([name, domain]) =>
    isNew(domain) || !had.has(name) ? domain : [],
  );
  step.waitsFor = added.filter((domain) => isNew(domain) || domain.record?.verified === false);
  const moved = added.find(
    ({ action, id = "" }) => action === "replace" && id in asRecord(step.record?.domain_paths),
  );
  if (moved) {
    const problem = `this schedule has starting paths on ${moved.name}, which its replacement would lose`;
    step.obstacle = mistakeIn(step, problem, { fix: "take them off in the dashboard first" });
  }
  if (added.length === 0 || isNew(step)) return;
  step.notes.push(...loginsIn(step.record).map(loginStays));
}

function explainReplacement(step: Step): void {
  const { record, wanted, refers } = step;
  step.notes.push(
    "The old one is deleted first, with its history of runs, so that the two never both spend.",
  );
  const [gone] = ["domains", "repos"].flatMap((key) =>
    textsIn(wanted[key]).filter((item) => !refers[key]?.has(item)),
  );
  const holds =
    loginsIn(record).length > 0 || textOf(record?.upload_ids) || asRecord(record?.action_approvals).enabled;
  const [problem, fix] = holds
    ? [
        "would lack the logins, headers, uploads or approvals of the old one",
        "make this change in the dashboard",
      ]
    : [gone && `cannot test ${gone}, since that is gone`, "give its domains and repos without that one"];
  if (problem) step.obstacle = mistakeIn(step, `this takes a new schedule, which ${problem}`, { fix });
}

/** A schedule keeps its test users when its domains change, and would try their passwords on the new ones. */
async function dropUsers(step: Step, planner: Planner): Promise<void> {
  const { old, wanted } = step;
  const { all, itemOf } = await usersOn(planner, wanted.domains);
  const staying = new Set(all.map(itemOf));
  const isOfNetwork = (item: string): boolean => !!old.connector && !item.includes("/");
  const test_users = textsIn(old.test_users).filter((item) => staying.has(item) || isOfNetwork(item));
  await planner.want(step, { test_users });
}
