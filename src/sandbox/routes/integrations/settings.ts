import * as v from "valibot";
import { isAdmin } from "../../access/access.ts";
import { asAdmin, needs } from "../../access/guards.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, count, filled, optionalFlag } from "../../http/requests.ts";
import { SEVERITIES } from "../../model.ts";
import { trackerSettings } from "../../simulation/ticketing.ts";
import { perWorkspace } from "../../store.ts";
import { integrationsOf, providerOf } from "./integrations.ts";

type Configurable = "jira" | "linear" | "slack";

const Severity = v.picklist(SEVERITIES);

const SLACK_SWITCHES = {
  slack_notify_scan_started: false,
  slack_notify_scan_complete: true,
  slack_notify_status_change: false,
  slack_notify_dependency_findings: false,
  slack_notify_supply_chain_malicious: true,
  slack_notify_pr_review_findings: true,
  slack_notify_pr_review_failures: false,
  slack_notify_action_approvals: true,
};

// Both schemas accept unknown fields, which the route then ignores.
const TrackerChanges = v.looseObject({
  routes: v.optional(v.array(v.looseObject({}))),
  issue_label_enabled: optionalFlag,
  issue_label_name: v.optional(filled),
  jira_priority_map: v.nullish(v.record(Severity, v.string())),
  group_by_pentest: optionalFlag,
  due_date_days: v.nullish(v.union([count, v.record(Severity, v.nullable(count))])),
});
const SlackChanges = v.looseObject({
  slack_default_channel_id: v.nullish(filled),
  slack_channel_groups: v.optional(v.record(v.string(), v.string())),
  slack_notify_severities: v.optional(v.array(Severity)),
  ...v.entriesFromList(Object.keys(SLACK_SWITCHES), optionalFlag),
});

const settingsOf = perWorkspace(
  (): Record<Configurable, Record<string, unknown>> => ({
    jira: trackerSettings("jira"),
    linear: trackerSettings("linear"),
    slack: {
      slack_default_channel_id: "C0SECURITY",
      slack_channel_groups: { pentests: "C0PENTESTS" },
      slack_notify_severities: ["critical", "high"],
      ...SLACK_SWITCHES,
    },
  }),
);

export function connected<const T extends Configurable[]>(call: Call, ...among: T): T[number] {
  const { workspace } = call.var;
  const provider = providerOf(call, ...among);
  const all = [...workspace.providers, ...integrationsOf(workspace).map((one) => one.provider)];
  return all.includes(provider) ? provider : refuse(400, `${provider} is not connected to this workspace`);
}

export const integrationSettingRoutes: Routes = (api) => {
  const providerIn = (call: Call): Configurable => connected(call, "jira", "linear", "slack");

  const shown = (call: Call, provider: Configurable): object => {
    const { workspace } = call.var;
    const { routes, ...settings } = settingsOf(workspace)[provider];
    if (provider === "slack") return settings;
    return { ...settings, group_by_pentest: workspace.groupsByPentest, ...(isAdmin(call) && { routes }) };
  };

  api.get("/integrations/:provider/settings", needs("integrations:read"), (call) =>
    call.json(shown(call, providerIn(call))),
  );

  api.patch("/integrations/:provider/settings", needs("integrations:write"), asAdmin, async (call) => {
    const { workspace } = call.var;
    const provider = providerIn(call);
    const schema = provider === "slack" ? SlackChanges : TrackerChanges;
    const changes = await bodyOf(call, schema);
    const isForeign = (key: string): boolean =>
      provider === "slack" ? key in TrackerChanges.entries : key.startsWith("slack_");
    const foreign = Object.keys(changes).find(isForeign);
    if (foreign) refuse(422, `${foreign}: not a setting of ${provider}`);
    if (typeof changes.group_by_pentest === "boolean") workspace.groupsByPentest = changes.group_by_pentest;
    const known = Object.entries(changes).filter(([key]) => Object.hasOwn(schema.entries, key));
    Object.assign(settingsOf(workspace)[provider], Object.fromEntries(known));
    return call.json(shown(call, provider));
  });
};
