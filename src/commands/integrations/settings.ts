import { SEVERITIES } from "../../api/findings.ts";
import * as flag from "../../cli/flags.ts";
import { snakeCase } from "../../cli/input.ts";
import { INPUT_FILE, onOrOff, sentAs } from "../../cli/resource/fields.ts";
import { settings } from "../../cli/resource/settings.ts";
import { usageError } from "../../errors.ts";
import { providerArgument, TRACKERS } from "./providers.ts";

const SLACK_SWITCHES = {
  scanStarted: "a scan starts",
  scanComplete: "a scan ends",
  statusChange: "a finding's status changes",
  dependencyFindings: "a dependency has a finding",
  supplyChainMalicious: "a dependency is malicious",
  prReviewFindings: "a review finds something",
  prReviewFailures: "a review fails",
  actionApprovals: "an agent asks for approval",
};

const switches = Object.entries(SLACK_SWITCHES).map(([key, when]) => [
  key,
  onOrOff(`slack_notify_${snakeCase(key)}`, `Whether to post when ${when}`),
]);

export default settings({
  summary: "Show or change the settings of Jira, Linear or Slack",
  about:
    "Jira and Linear have no flags here, since most of their fields are undocumented. Run this without flags to see the fields, and change them with --input.",
  noun: "settings of the integration",
  routes: "integrationSettings",
  requires: ["admin to change"],
  path: { provider: providerArgument([...TRACKERS, "slack"]) },
  fields: {
    input: INPUT_FILE,
    ...flag.section("Slack", {
      channel: sentAs(
        "slack_default_channel_id",
        flag.id("id", "The channel to post in, by id; invite the bot to a private one first"),
      ),
      severities: sentAs(
        "slack_notify_severities",
        flag.choices("severity", "Post the findings of these severities", SEVERITIES, { alias: "severity" }),
      ),
      ...Object.fromEntries(switches),
    }),
  },
  before({ ids: [provider], values }) {
    if (provider !== "slack" && Object.keys(values).some((name) => name.startsWith("slack_"))) {
      throw usageError(`Slack's settings are not for ${provider}`);
    }
  },
  examples: [
    "pentestctl integrations settings jira",
    "pentestctl integrations settings slack --scan-started off --severity critical,high",
  ],
});
