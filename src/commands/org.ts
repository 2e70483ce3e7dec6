import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { onOrOff, sentAs } from "../cli/resource/fields.ts";
import { showing } from "../cli/resource/reads.ts";
import { readsTheSame, settings } from "../cli/resource/settings.ts";
import { writing } from "../cli/resource/writes.ts";

export default {
  show: showing({
    summary: "Show the workspace",
    operation: "organization.get",
    envelope: "organization",
    title: "Workspace",
    examples: ["pentestctl org show"],
  }),

  rename: writing({
    summary: "Rename the workspace",
    operation: "organization.update",
    alsoSends: ["organization.get"],
    requires: ["admin"],
    fields: { name: flag.asked(flag.argument(flag.text("name", "Its new name"))) },
    envelope: "organization",
    proof: (call) => readsTheSame(call, "organization"),
    checkWith: () => ["org", "show"],
    done: ({ values }) => `Renamed the workspace to ${values.name}`,
    examples: ["pentestctl org rename 'Acme Inc'"],
  }),

  notifications: settings({
    summary: "Show or change the SLA reminders for findings that are due",
    noun: "settings of reminders",
    routes: "notifications",
    requires: ["admin to change"],
    fields: {
      reminders: onOrOff("sla_reminders_enabled", "Whether reminders are sent"),
      email: onOrOff("sla_reminder_email", "Whether reminders are sent by e-mail"),
      slack: onOrOff("sla_reminder_slack", "Whether reminders are posted to Slack"),
      warningDays: sentAs(
        "sla_warning_days",
        flag.integer("Remind this many days before a finding is due", 0, 365),
      ),
    },
    examples: [
      "pentestctl org notifications",
      "pentestctl org notifications --reminders on --warning-days 5",
    ],
  }),

  "fix-prs": showing({
    summary: "Show how the pull requests of `vulns fix-pr` are named",
    operation: "fixPrSettings.get",
    title: "Names of fix pull requests (what is not shown has its default)",
    examples: ["pentestctl org fix-prs"],
  }),
} satisfies Members;
