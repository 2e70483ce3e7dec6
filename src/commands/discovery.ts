import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { moreFields, sentAs } from "../cli/resource/fields.ts";
import { settings } from "../cli/resource/settings.ts";
import { resource } from "../cli/resource/verbs.ts";
import { writing } from "../cli/resource/writes.ts";
import { CRON_FLAGS } from "../cli/steps/cron-flags.ts";

const runs = resource({
  noun: "run",
  group: "discovery",
  routes: "discoveryRuns",
  name: "id",
  example: "run_1",
});

const found = resource({
  noun: "discovered asset",
  group: "discovery",
  listVerb: "assets",
  routes: "discovered",
  name: "name",
  example: "found_1",
});

export default {
  start: writing({
    summary: "Look for hosts under your verified domains",
    about:
      "Discovery is free, and sends no traffic to the hosts. If a run is already under way, this shows that one.",
    operation: "discoveryRuns.create",
    envelope: "run",
    checkWith: () => ["discovery", "list"],
    done: (_, { reused }) => (reused ? "A discovery is under way already" : "Started a discovery"),
    examples: ["pentestctl discovery start"],
  }),

  list: runs.list({ summary: "List discovery runs" }),
  get: runs.get(),

  assets: found.list({
    summary: "List what discovery has found",
    fields: {
      status: flag.choice("status", "Only assets with this status (new if left out)", [
        "new",
        "imported",
        "ignored",
        "all",
      ]),
      search: flag.text("text", "Only assets that match this"),
      kind: flag.choice(
        "kind",
        "Only assets of this kind",
        ["apex", "subdomain", "wildcard", "ip", "netblock", "service"],
        { alias: "type" },
      ),
      source: flag.word("source", "Only assets found in this way, such as passive_dns"),
      apex: flag.word("domain", "Only assets under this domain"),
      run: sentAs("run_id", runs.flag("Only assets of this run")),
    },
  }),

  import: found.action({
    summary: "Add a discovered asset as a domain",
    about:
      "A host under a verified domain needs no proof of its own. An import cannot be undone here; `domains remove` removes the domain.",
    operation: "discovered.import",
    checkWith: () => ["discovery", "assets", "--status", "imported", "--all"],
    done: ({ subject }) => `Imported ${subject}`,
    examples: ["pentestctl discovery import found_1"],
  }),

  schedule: settings({
    summary: "Show or change the schedule of automatic discovery",
    noun: "schedule of discovery",
    routes: "discoverySchedule",
    envelope: "schedule",
    fields: {
      ...CRON_FLAGS,
      input: moreFields("seeds"),
    },
    examples: [
      "pentestctl discovery schedule",
      "pentestctl discovery schedule --cron '0 4 * * *' --timezone UTC",
    ],
  }),
} satisfies Members;
