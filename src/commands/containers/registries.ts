import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { listing, showing } from "../../cli/resource/reads.ts";
import type { RequestSpec } from "../../cli/resource/request.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { PRINTS_SECRET } from "../../cli/steps/stored-secret.ts";

const registries = resource({
  requires: ["enterprise"],
  name: "name",
  noun: "registry",
  plural: "registries",
  group: "containers registries",
  routes: "registries",
  example: "registry_1",
});

const OF_REGISTRY = {
  requires: ["enterprise", "unrestricted"],
  path: registries.itemPath,
} satisfies Partial<RequestSpec>;

export default {
  list: registries.list(),
  get: registries.get(),

  repositories: listing({
    ...OF_REGISTRY,
    summary: "List the repositories in a registry",
    operation: "registries.repositories",
    fields: {
      search: sentAs("query", flag.text("text", "Only repositories that match this")),
      namespace: flag.word("name", "Only repositories in this namespace"),
    },
    empty: "No repositories match.",
    examples: ["pentestctl containers registries repositories registry_1 --all"],
  }),

  versions: listing({
    ...OF_REGISTRY,
    summary: "List the versions of one repository in a registry",
    operation: "registries.versions",
    fields: {
      name: flag.asked(flag.argument(flag.id("repository", "The repository's name in the registry"))),
      platform: flag.word("platform", "Only versions for this platform, such as linux/amd64"),
    },
    empty: "No versions match.",
    examples: ["pentestctl containers registries versions registry_1 acme/shop"],
  }),

  verify: registries.action({
    summary: "Test the credential that is stored for a registry",
    operation: "registries.verify",
    isCheck: true,
    checkWith: ({ ids }) => ["containers", "registries", "get", ...ids],
    done: ({ subject }) => `The platform has tried the credential of ${subject}`,
    examples: ["pentestctl containers registries verify registry_1"],
  }),

  webhook: showing({
    ...OF_REGISTRY,
    ...PRINTS_SECRET,
    summary: "Show the webhook that a registry calls on a push, with its secret",
    operation: "registryWebhook.get",
    title: ({ subject }) => `Webhook of ${subject}`,
    examples: ["pentestctl containers registries webhook registry_1"],
  }),

  "ecr-setup": showing({
    requires: ["enterprise"],
    summary: "Show the AWS role to set up before ECR is added",
    operation: "registries.ecrSetup",
    title: "Set-up for ECR",
    examples: ["pentestctl containers registries ecr-setup"],
  }),

  delete: registries.delete({ about: "Its images and their history are deleted too." }),
} satisfies Members;
