import { route } from "../../../api/operations.ts";
import { omit } from "../../../cli/steps/answer.ts";
import { ignoringGone } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import { Anything } from "../../../http/response.ts";
import type { Row } from "../../../http/rows.ts";
import { isZone, nextRuns } from "../../../input/cron.ts";
import { groupBy } from "../../../input/grouping.ts";
import { asRecord, toJsonText } from "../../../input/json.ts";
import { union, without } from "../../../input/sets.ts";
import { textOf } from "../../../terminal/view.ts";
import { domains } from "../../assets/resources/domains.ts";
import { SCAN_FIELDS, usualEngagement } from "../../scans/flags/options.ts";
import {
  createSchedule,
  runsAlike,
  schedules,
  TIMING_FLAGS,
  targetsOf,
  templateOf,
} from "../../schedules/resources.ts";
import { hashOf } from "../../vulnerabilities/fingerprints.ts";
import { itemsOf, type Values } from "../file.ts";
import type { Job } from "../steps/job.ts";
import type { Planner } from "../steps/planner.ts";
import { keyOf, keysOf, kindOf, PROSE, sendAgainSafely } from "./declare.ts";
import { type Field, isChange, isNew, type Step } from "./kind.ts";
import { idsOf } from "./references.ts";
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

  async complete(step, planner) {
    const { entry, record, old, wanted } = step;
    const { domains, repos, internal_targets, engagement_type } = valuesOf(step);
    const isRetargeted = ["domains", "repos", "internal_targets"].some(
      (key) => key in wanted && String(wanted[key]) !== String(old[key]),
    );
    if (record && !isRetargeted) return;
    if (!textOf([domains, repos, internal_targets].flatMap(itemsOf)))
      throw entry?.error("this schedule tests nothing; give it domains, repos or internal_targets");
    const usual = usualEngagement(domains, internal_targets);
    if (!record || engagement_type === usualEngagement(old.domains, old.internal_targets))
      wanted.engagement_type ??= usual;
    if (wanted.engagement_type === "live_test" && usual !== "live_test")
      throw entry?.error("a live_test needs a domain", { key: "engagement_type" });
    if (!wanted.test_users && without(itemsOf(old.domains), itemsOf(domains)).length > 0)
      await dropUsers(step, planner);
  },

  twins(others, api) {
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

  explain(step, planner) {
    const { action, record, old, changes, refers } = step;
    if (action === "delete") return;
    const { cron, timezone, paused } = valuesOf(step);
    if (!paused && changes.some(({ key }) => key !== "name")) {
      const now = planner.api.options.clock.now();
      const [next] = changes.some(({ key }) => /^(cron|timezone|paused)$/.test(key))
        ? nextRun(cron, timezone, now)
        : [];
      step.spends = `Each run spends credits.${next ? ` The first is on ${next} (${timezone}).` : ""}`;
    }
    const added = [...(refers.domains ?? [])].filter(
      ([name, domain]) => isNew(step) || isNew(domain) || !itemsOf(old.domains).includes(name),
    );
    step.waitsFor = added.flatMap(([, domain]) =>
      isNew(domain) || domain.record?.verified === false ? domain : [],
    );

    const logins = [record?.credentials ?? [], record?.headers ?? []].flat().map(asRecord);
    for (const { username, name } of added.length > 0 && action === "update" ? logins : [])
      step.notes.push(
        `The login or header ${textOf(username ?? name)} stays, and will be sent to the new domains.`,
      );
    if (action !== "replace") return;
    step.notes.push(
      "The old one is deleted first, with its history of runs, so that the two never both spend.",
    );
    const gone = (["domains", "repos"] as const).flatMap((key) =>
      itemsOf(step.wanted[key]).filter((item) => !refers[key]?.has(item)),
    );
    if (logins.length > 0 || asRecord(record?.action_approvals).enabled)
      step.obstacle = step.entry?.error(
        "a new schedule would lack the logins, headers or approvals that this one holds",
        { fix: "make this change in the dashboard" },
      );
    else if (gone[0])
      step.obstacle = step.entry?.error(`a new schedule cannot test ${gone[0]}, which is gone`, {
        fix: "give its domains and repos without that",
      });
  },

  start: verifyDomains,

  /** The key is the same on every machine. It also brings back a schedule that was since deleted or renamed. */
  async create({ api }, { former }, fields) {
    const body = { ...former?.options, ...fields };
    for (let key = toJsonText(body); ; ) {
      const { id } = await createSchedule(api, body, `apply-${hashOf(key)}`);
      const isOther =
        id === former?.id ||
        (await templateOf(api, id).then(
          (made) => "name" in made && made.name !== body.name,
          (error) => ignoringGone(error) ?? true,
        ));
      if (!isOther) return { id, isPaused: false };
      key += id;
    }
  },

  /** A pause comes first and a resumption last, so that no run starts halfway. */
  async update({ api }, { id = "" }, { isPaused, ...fields }) {
    const bodies: (Row | false)[] = [
      isPaused === true && { action: "pause" },
      Object.keys(fields).length > 0 && omit(fields, ["repository_branches"]),
      isPaused === false && { action: "resume" },
    ];
    for (const body of bodies) if (body) await sendAgainSafely(api, "schedules.update", [id], body);
  },
});

/** The platform may hold an expression that we cannot read. */
function nextRun(cron: unknown, zone: unknown, now: number): string[] {
  try {
    return isZone(textOf(zone)) ? nextRuns(textOf(cron), textOf(zone), 1, now) : [];
  } catch {
    return [];
  }
}

/** A schedule keeps its test users when its domains change, and would try their passwords on the new ones. */
async function dropUsers(step: Step, planner: Planner): Promise<void> {
  const { old, wanted } = step;
  const staying = (await usersOn(planner, wanted.domains)).flat().map(fullLabel);
  const isOfNetwork = (item: string): boolean => !!old.connector && !item.includes("/");
  const test_users = itemsOf(old.test_users).filter((item) => staying.includes(item) || isOfNetwork(item));
  await planner.want(step, { test_users });
}

/** Has the platform look for the proofs, and holds back the schedules of the domains that still lack one. */
async function verifyDomains({ api }: Job, steps: Step[]): Promise<void> {
  const changes = steps.filter((step) => isChange(step) && !step.problem);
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
