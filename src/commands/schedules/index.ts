import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import type { Flag } from "../../cli/input.ts";
import { type FieldFlag, sentAs, unsent } from "../../cli/resource/fields.ts";
import { showing } from "../../cli/resource/reads.ts";
import type { ChangeSpec } from "../../cli/resource/verbs.ts";
import { assets } from "../../domain/assets/flags/catalog.ts";
import { resolveTargets } from "../../domain/assets/targets.ts";
import { ASSET_FLAGS, MAX_BUDGET, TIER } from "../../domain/scans/flags/options.ts";
import { schedules, TIMING_FLAGS, tellNextRuns } from "../../domain/schedules/resources.ts";
import { usageError } from "../../errors.ts";
import { isZone } from "../../input/cron.ts";
import { textOf } from "../../terminal/view.ts";
import { requireLoginsOff, settleLogins } from "./logins.ts";

/** A change is written as `action` and `cron_expression`, and read as `isPaused` and `cron`. */
const switching = (action: "pause" | "resume") =>
  ({
    operation: "schedules.update",
    fixed: { action },
    readsBack: () => ({ isPaused: action === "pause" }),
    done: ({ subject }) => `${action === "pause" ? "Paused" : "Resumed"} ${subject}`,
  }) satisfies Partial<ChangeSpec>;

const assetIds = (type: "domain" | "repository", given: Flag<string[]>): FieldFlag<string[]> =>
  sentAs(
    `${type}_ids`,
    {
      ...given,
      value: type,
      help: `Test this ${type}, in place of the schedule's current ones; repeat for more`,
      operations: assets.operations,
    },
    async (typed, _, api) => {
      const targets = await resolveTargets(
        api,
        type === "domain" ? typed : [],
        type === "domain" ? [] : typed,
      );
      if (targets.repository_branches)
        throw usageError("a schedule's branches cannot be changed; create a new one");
      return targets[`${type}_ids`];
    },
  );

export default {
  list: schedules.list({ about: "A schedule starts a pentest at recurring times." }),
  get: schedules.get(),
  create: () => import("./create.ts"),

  update: schedules.update({
    fields: {
      ...TIMING_FLAGS,
      domain: {
        ...assetIds("domain", ASSET_FLAGS.domain),
        scopes: [
          ...(ASSET_FLAGS.domain.scopes ?? []),
          { scope: "schedules:read" },
          { scope: "test_users:read", isSpare: true },
        ],
      },
      repo: assetIds("repository", ASSET_FLAGS.repo),
      tier: TIER,
      maxBudget: MAX_BUDGET,
      yes: unsent({
        ...flag.yes,
        help: "Do not ask where --domain concerns the schedule's logins; a script needs this",
      }),
    },
    alsoSends: ["schedules.template", "testUsers.list"],
    async before(call) {
      const { context, values, record } = call;
      const zone = textOf(values.timezone ?? record?.timezone);
      if (values.cron_expression && isZone(zone)) tellNextRuns(context, textOf(values.cron_expression), zone);
      if (values.domain_ids) await settleLogins(call);
    },
    async done(call) {
      if (call.values.test_user_ids) await requireLoginsOff(call);
      return `Changed ${call.subject}`;
    },
    readsBack: ({ values: { cron_expression, ...others } }) => ({ ...others, cron: cron_expression }),
    examples: ["pentestctl schedules update 'Weekly shop pentest' --cron '0 3 * * 6'"],
  }),

  pause: schedules.change({
    ...switching("pause"),
    summary: "Pause a schedule, so that it starts no pentests",
    about: "A pentest that is running goes on, and `schedules run` still works.",
    examples: ["pentestctl schedules pause 'Weekly shop pentest'"],
  }),

  resume: schedules.change({
    ...switching("resume"),
    summary: "Resume a paused schedule, which spends credits",
    effect: "spend",
    question: ({ subject }) => `Resume ${subject}? Each run spends credits.`,
    examples: ["pentestctl schedules resume 'Monthly payments review' --yes"],
  }),

  run: () => import("./run.ts"),

  template: showing({
    summary: "Show the targets and options of a schedule",
    operation: "schedules.template",
    requires: ["pro"],
    path: schedules.itemPath,
    title: ({ subject }) => `Template of ${subject}`,
    examples: ["pentestctl schedules template 'Weekly shop pentest'"],
  }),

  delete: schedules.delete({ about: "It starts no more pentests, and cannot be brought back." }),
} satisfies Members;
