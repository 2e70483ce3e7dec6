import { route } from "../../../api/operations.ts";
import { CliError, Exit } from "../../../errors.ts";
import { Anything, unwrap } from "../../../http/response.ts";
import type { Row } from "../../../http/rows.ts";
import { POLICY_FIELDS, policies } from "../../knowledge/resources.ts";
import { REVIEW_SETTINGS } from "../../reviews/flags.ts";
import type { Job } from "../steps/job.ts";
import { IDENTITY, keyOf, keysOf, kindOf, sendAgainSafely } from "./declare.ts";
import type { Kind, Step } from "./kind.ts";

const SETTINGS = keysOf(REVIEW_SETTINGS);

export const reviewKind: Kind = {
  key: "reviews",
  noun: "review settings",
  plural: "review settings",
  shape: "one entry",
  fields: SETTINGS,
  operations: ["reviewSettings.get", "reviewSettings.update"],
  requires: ["admin to change"],
  spelling: () => "",
  async list(api) {
    const settings = unwrap(await api.get(route("reviewSettings.get"), Anything), "settings");
    if (Object.values(SETTINGS).some(({ field }) => field in settings)) return [{ ...settings, id: "" }];
    throw new CliError(Exit.failure, "bad_response", "the platform's answer has none of the review settings");
  },
  update: ({ writer }, _, body) => sendAgainSafely(writer, route("reviewSettings.update"), body),
  explain(step) {
    if (step.changes.some((one) => one.key === "on_push" && one.new === true))
      step.spends = "Each review may spend credits.";
  },
};

/** The request replaces the whole policy, so it repeats what is to stay. */
async function setPolicy({ writer }: Job, { name, record }: Step, body: Row): Promise<Row> {
  const { policy_value, policy_type, is_active, metadata }: Row = record ?? {};
  const staying = Object.entries({ policy_value, policy_type, is_active, metadata }).filter(
    ([, value]) => value !== null,
  );
  await sendAgainSafely(writer, route("policies.create"), {
    policy_key: name,
    ...Object.fromEntries(staying),
    ...body,
  });
  return { id: name };
}

const { key, rule, type, active } = POLICY_FIELDS;

export const policyKind = kindOf(policies, {
  key: "policies",
  shape: "map",
  fields: {
    key: keyOf(key, IDENTITY),
    rule: keyOf(rule, { type: "prose", isRequired: "to create" }),
    ...keysOf({ type, active }),
  },
  requires: ["admin to change", "unrestricted"],
  spelling: String,
  create: setPolicy,
  update: setPolicy,
});
