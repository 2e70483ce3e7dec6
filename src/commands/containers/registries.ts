import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { listing, showing } from "../../cli/resource/reads.ts";
import type { RequestSpec } from "../../cli/resource/request.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { PRINTS_SECRET } from "../../cli/steps/stored-secret.ts";
import { CONTAINERS, READS_CONTAINERS } from "./area.ts";

const registries = resource({
  ...CONTAINERS,
  noun: "registry",
  plural: "registries",
  group: "containers registries",
  path: "/containers/registries",
  example: "registry_1",
});

const OF_REGISTRY = {
  ...READS_CONTAINERS,
  requires: ["enterprise", "unrestricted"],
  path: registries.itemPath,
} satisfies Partial<RequestSpec>;

export default {
  list: registries.list(),
  get: registries.get(),

  repositories: listing({
    ...OF_REGISTRY,
    summary: "List the repositories in a registry",
    operation: "GET /containers/registries/{registryId}/repositories",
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
    operation: "GET /containers/registries/{registryId}/versions",
    fields: {
      name: flag.asked(flag.argument(flag.id("repository", "The repository's name in the registry"))),
      platform: flag.word("platform", "Only versions for this platform, such as linux/amd64"),
    },
    listKey: "versions",
    empty: "No versions match.",
    examples: ["pentestctl containers registries versions registry_1 acme/shop"],
  }),

  verify: registries.action({
    summary: "Test the credential that is stored for a registry",
    operation: "POST /containers/registries/{registryId}/verify",
    isCheck: true,
    checkWith: ({ ids }) => ["containers", "registries", "get", ...ids],
    done: ({ subject }) => `The platform has tried the credential of ${subject}`,
    examples: ["pentestctl containers registries verify registry_1"],
  }),

  webhook: showing({
    ...OF_REGISTRY,
    ...PRINTS_SECRET,
    summary: "Show the webhook that a registry calls on a push, with its secret",
    operation: "GET /containers/registries/{registryId}/webhook",
    scopes: ["containers:write"],
    title: ({ subject }) => `Webhook of ${subject}`,
    examples: ["pentestctl containers registries webhook registry_1"],
  }),

  "ecr-setup": showing({
    ...READS_CONTAINERS,
    summary: "Show the AWS role to set up before ECR is added",
    operation: "GET /containers/registries/ecr-setup",
    title: "Set-up for ECR",
    examples: ["pentestctl containers registries ecr-setup"],
  }),

  delete: registries.delete({ about: "Its images and their history are deleted too." }),
} satisfies Members;
