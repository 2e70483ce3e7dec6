import { group, type Members } from "../../cli/group.ts";
import { showing } from "../../cli/resource/reads.ts";
import { connectors } from "../../domain/assets/resources/connectors.ts";
import { verifying } from "../../domain/assets/resources/login-check.ts";
import { networkUsers } from "../../domain/assets/resources/test-users.ts";
import { withItsSchedules } from "../../domain/schedules/resources.ts";
import { withoutInstallText } from "./install-text.ts";

export default {
  list: connectors.list({
    about: "Shows the last known status of each. `connectors status` checks one now.",
  }),
  get: connectors.get({ pick: withoutInstallText }),
  create: () => import("./create.ts"),
  install: () => import("./install.ts"),

  status: showing({
    summary: "Check a connector's status now",
    operation: "connectors.status",
    requires: ["enterprise"],
    path: connectors.itemPath,
    title: ({ subject }) => `Status of ${subject}`,
    examples: ["pentestctl connectors status 'Office VPN'"],
  }),

  delete: connectors.delete({
    about: "Its devices are cut off at once.",
    requires: ["enterprise", "admin"],
    ...withItsSchedules("connector_id"),
  }),

  "test-users": group("List, check and remove the logins for a private network", {
    list: networkUsers.list(),
    verify: verifying(networkUsers),
    remove: networkUsers.delete({ verb: "remove" }),
  }),
} satisfies Members;
