import { resource } from "../../../cli/resource/verbs.ts";

export const connectors = resource({
  noun: "connector",
  routes: "connectors",
  requires: ["enterprise"],
  name: "name",
  example: "Office VPN",
  columns: [
    ["Status", "last_status", "state"],
    ["Name", "name"],
    ["Checked", "last_status_checked_at", "time"],
    ["Created", "created_at", "time"],
  ],
});
