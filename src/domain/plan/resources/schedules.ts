import { omit } from "../../../cli/steps/answer.ts";
import { nextRuns } from "../../../input/cron.ts";
import { groupBy } from "../../../input/grouping.ts";
import { asRecord } from "../../../input/json.ts";
import { without } from "../../../input/sets.ts";
import { textOf } from "../../../terminal/view.ts";
import { SCAN_FIELDS, usualEngagement } from "../../scans/flags/options.ts";
import { runsAlike, schedules, TIMING_FLAGS, targetsOf, templateOf } from "../../schedules/resources.ts";
import { itemsOf, type Values } from "../file.ts";
import type { Planner } from "../steps/planner.ts";
import { keyOf, keysOf, kindOf, PROSE } from "./declare.ts";
import { type Field, isNew, mistakeIn, type Step } from "./kind.ts";
import { idsOf } from "./references.ts";
import { createOnce, updateInOrder, verifyDomains } from "./schedule-requests.ts";
import { fullLabel, TARGETS, usersOn } from "./schedule-targets.ts";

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
  ...keysOf({ tier, maxBudget }),
  ...keysOf({ focus, concerns, context }, { ...PROSE, isFixed: true }),
};

/** What a template has, and a new schedule cannot take over. */
const UNCOPIED = ["credentials", "headers", "action_approvals"];

const valuesOf = ({ old, wanted }: Step): Values => ({ ...old, ...wanted });

export const scheduleKind = kindOf(schedules, {
  key: "schedules",
  fields: FIELDS,
  operations: ["schedules.template", "domains.verify"],

  async detail(api, id) {
    const template = await templateOf(api, id);
    const named = [...Object.values(FIELDS).map(({ field }) => field), "repository_branches", ...UNCOPIED];
    const options = Object.entries(omit(template, named)).filter(([, value]) => value !== null);
    return { ...template, options: Object.fromEntries(options) };
  },

  exported({ old }) {
    const [domain, ...more] = itemsOf(old.domains);
    const short = (item: string): string =>
      more.length === 0 && item.startsWith(`${domain}/`) ? item.replace(`${domain}/`, "") : item;
    return { test_users: itemsOf(old.test_users).map(short) };
  },

  complete,
  twins: {
    // Times that are spelled otherwise are the same times.
    mayDiffer: ["name", "cron", "timezone"],
    among(others, api) {
      const byTargets = groupBy(others, targetsOf);
      return (step) => {
        const { domains, repos, internal_targets, cron, timezone } = step.wanted;
        const targets = {
          domain_ids: idsOf(step, "domains", domains),
          repository_ids: idsOf(step, "repos", repos),
          internal_targets,
        };
        const body = { ...targets, cron_expression: cron, timezone };
        return byTargets.get(targetsOf(body))?.find((other) => runsAlike(api, other, body));
      };
    },
  },

  explain(step, planner) {
    if (step.action === "delete") return;
    explainSpending(step, planner.api.options.clock.now());
    explainDomains(step);
    if (step.action === "replace") explainReplacement(step);
  },

  start: verifyDomains,
  create: createOnce,
  update: updateInOrder,
});

/** The kind of pentest follows the targets unless it was chosen, and the test users follow the domains. */
async function complete(step: Step, planner: Planner): Promise<void> {
  const { record, old, wanted } = step;
  const { domains, repos, internal_targets } = valuesOf(step);
  const differs = (key: string): boolean => key in wanted && String(wanted[key]) !== String(old[key]);
  const usual = usualEngagement(domains, internal_targets);
  if (!record || ["domains", "repos", "internal_targets"].some(differs)) {
    if ([domains, repos, internal_targets].flatMap(itemsOf).length === 0)
      throw mistakeIn(step, "this schedule tests nothing; give it domains, repos or internal_targets");
    if (!record || old.engagement_type === usualEngagement(old.domains, old.internal_targets))
      wanted.engagement_type ??= usual;
  }
  if (
    wanted.engagement_type === "live_test" &&
    usual !== "live_test" &&
    ["engagement_type", "domains"].some(differs)
  )
    throw mistakeIn(step, "a live_test needs a domain", { key: "engagement_type" });
  if (!wanted.test_users && without(itemsOf(old.domains), itemsOf(domains)).length > 0)
    await dropUsers(step, planner);
}

function explainSpending(step: Step, now: number): void {
  const { cron, timezone, paused } = valuesOf(step);
  if (paused || step.changes.every(({ key }) => key === "name")) return;
  const [next] = nextRun(cron, timezone, now);
  step.spends = `Each run spends credits.${next ? ` The next is on ${next} (${timezone}).` : ""}`;
}

/** A template has these without their secrets. */
const loginsOf = ({ record }: Step): string[] =>
  [record?.credentials ?? [], record?.headers ?? []]
    .flat()
    .map((one) => textOf(asRecord(one).username ?? asRecord(one).name));

function explainDomains(step: Step): void {
  const had = new Set(isNew(step) ? [] : itemsOf(step.old.domains));
  const added = [...(step.refers.domains ?? [])].flatMap(([name, domain]) =>
    isNew(domain) || !had.has(name) ? domain : [],
  );
  step.waitsFor = added.filter((domain) => isNew(domain) || domain.record?.verified === false);
  if (added.length === 0 || isNew(step)) return;
  step.notes.push(
    ...loginsOf(step).map(
      (name) => `The login or header ${name} stays, and will be sent to the new domains.`,
    ),
  );
}

function explainReplacement(step: Step): void {
  const { record, wanted, refers } = step;
  step.notes.push(
    "The old one is deleted first, with its history of runs, so that the two never both spend.",
  );
  const [gone] = ["domains", "repos"].flatMap((key) =>
    itemsOf(wanted[key]).filter((item) => !refers[key]?.has(item)),
  );
  if (loginsOf(step).length > 0 || asRecord(record?.action_approvals).enabled) {
    step.obstacle = mistakeIn(
      step,
      "this takes a new schedule, which would lack the logins, headers or approvals of the old one",
      {
        fix: "make this change in the dashboard",
      },
    );
  } else if (gone) {
    step.obstacle = mistakeIn(
      step,
      `this takes a new schedule, which cannot test ${gone}, since that is gone`,
      {
        fix: "give its domains and repos without that one",
      },
    );
  }
}

/** The platform may hold an expression or a zone that we cannot read. */
function nextRun(cron: unknown, zone: unknown, now: number): string[] {
  try {
    return nextRuns(textOf(cron), textOf(zone), 1, now);
  } catch {
    return [];
  }
}

/** A schedule keeps its test users when its domains change, and would try their passwords on the new ones. */
async function dropUsers(step: Step, planner: Planner): Promise<void> {
  const { old, wanted } = step;
  const staying = new Set((await usersOn(planner, wanted.domains)).all.map(fullLabel));
  const isOfNetwork = (item: string): boolean => !!old.connector && !item.includes("/");
  const test_users = itemsOf(old.test_users).filter((item) => staying.has(item) || isOfNetwork(item));
  await planner.want(step, { test_users });
}
