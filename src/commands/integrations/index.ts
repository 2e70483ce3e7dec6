import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { group, type Members } from "../../cli/group.ts";
import { type ColumnSpec, ID_COLUMN, toColumns } from "../../cli/resource/columns.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { listing, showing } from "../../cli/resource/reads.ts";
import type { Call, RequestSpec } from "../../cli/resource/request.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { writing } from "../../cli/resource/writes.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import { INSTALLATION, SOURCE_CONTROL } from "../../domain/assets/resources/repositories.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import type { Row } from "../../http/rows.ts";
import { textOf } from "../../terminal/view.ts";
import { COLLECTION, listIntegrations, providerArgument, TRACKERS } from "./providers.ts";

const OF_TRACKER = {
  path: { provider: providerArgument(TRACKERS) },
  fields: { collection: COLLECTION },
} satisfies Partial<RequestSpec>;

const cloud = resource({
  noun: "cloud account",
  group: "integrations cloud",
  routes: "cloudAccounts",
  name: "name",
  example: "cloud_1",
});

const COLUMNS: ColumnSpec[] = [
  ID_COLUMN,
  ["Provider", "provider"],
  ["Account", (row) => row.account_login ?? row.account_email ?? row.default_collection_name],
  ["Installation", "installation_id", "id"],
  ["Status", "status", "state"],
  ["Address", "instance_url", "url"],
  ["Connected", "connected_at", "time"],
];

const isOf = ({ ids: [provider], values }: Call, row: Row): boolean =>
  row.provider === provider && (!values.installation_id || row.installation_id === values.installation_id);

export default {
  list: defineCommand({
    summary: "List the connected integrations",
    operations: ["integrations.overview"],
    input: LIST_FLAGS,
    examples: ["pentestctl integrations list"],
    async run(context) {
      const rows = await listIntegrations((await connect(context)).api);
      await showSome(context, rows, limitOf(context), {
        columns: toColumns(COLUMNS),
        empty: "Nothing is connected.",
      });
    },
  }),

  connect: () => import("./connect.ts"),

  disconnect: writing({
    summary: "Disconnect a provider",
    about: "For a source control provider with several installations, name one with --installation.",
    effect: "destroy",
    operation: "integrations.delete",
    alsoNeeds: ["integrations.overview"],
    requires: ["admin"],
    path: { provider: providerArgument([...SOURCE_CONTROL, ...TRACKERS, "slack"]) },
    fields: { installation: INSTALLATION },
    async before(call) {
      const { subject: provider, values, request } = call;
      if (!SOURCE_CONTROL.includes(provider) || values.installation_id) return;
      const ids = (await listIntegrations(call.api))
        .filter((row) => isOf(call, row))
        .map((row) => row.installation_id);
      if (ids.length === 0) throw new CliError(Exit.notFound, "not_found", `${provider} is not connected`);
      if (ids.length > 1)
        throw usageError(
          `${provider} has several installations; add --installation with one of ${textOf(ids)}`,
        );
      values.installation_id = ids[0];
      request.query = { installation_id: textOf(ids[0]) };
    },
    question: ({ subject, values: { installation_id: id } }) =>
      `Disconnect ${subject}${id ? ` (installation ${id})` : ""}?`,
    proof: (call) => ({
      read: async (api) => !(await listIntegrations(api)).some((row) => isOf(call, row)),
      shows: Boolean,
    }),
    checkWith: () => ["integrations", "list"],
    done: ({ subject }) => `Disconnected ${subject}`,
    examples: ["pentestctl integrations disconnect github --yes"],
  }),

  settings: () => import("./settings.ts"),

  preview: showing({
    ...OF_TRACKER,
    summary: "Preview a Jira or Linear ticket for a sample finding",
    operation: "integrations.preview",
    title: ({ subject }) => `A ticket in ${subject}`,
    examples: ["pentestctl integrations preview jira"],
  }),

  "test-ticket": writing({
    summary: "Create a test ticket in Jira or Linear",
    about:
      "It is a real ticket, which is never updated and must be deleted by hand. `integrations preview` files nothing.",
    operation: "integrations.testTicket",
    requires: ["admin"],
    path: OF_TRACKER.path,
    question: ({ subject }) => `File a real test ticket in ${subject}?`,
    checkWith: ({ subject }) => `look for the ticket in ${subject}`,
    done: ({ subject }) => `Filed a test ticket in ${subject}`,
    examples: ["pentestctl integrations test-ticket jira --yes"],
  }),

  priorities: listing({
    ...OF_TRACKER,
    summary: "List the ticket priorities of Jira or Linear",
    operation: "integrations.priorities",
    requires: ["admin"],
    empty: "No priorities.",
    examples: ["pentestctl integrations priorities jira"],
  }),

  users: listing({
    ...OF_TRACKER,
    summary: "List the people that tickets can be assigned to",
    operation: "integrations.users",
    requires: ["admin"],
    fields: { search: sentAs("q", flag.text("text", "Only people that match this")), collection: COLLECTION },
    empty: "Nobody matches.",
    examples: ["pentestctl integrations users jira"],
  }),

  "azure-repos": listing({
    summary: "List the repositories that Azure Repos offers",
    operation: "azureRepos.repositories",
    requires: ["admin"],
    fields: { search: flag.text("text", "Only repositories that match this"), installation: INSTALLATION },
    empty: "No repositories match.",
    examples: ["pentestctl integrations azure-repos"],
  }),

  cloud: group("List and delete the cloud accounts that scans may use", {
    list: cloud.list(),
    delete: cloud.delete({ requires: ["admin", "unrestricted"] }),
  }),
} satisfies Members;
