import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { listing } from "../cli/resource/reads.ts";
import { NEW_UNIT } from "../domain/assets/flags/business-unit.ts";
import { assetFilterFields, BUSINESS_UNIT, LABEL_CHANGES } from "../domain/assets/flags/fields.ts";
import { NEW_REPO_FIELDS, REVIEW_SWITCHES, repos } from "../domain/assets/resources/repositories.ts";
import { withItsSchedules } from "../domain/schedules/resources.ts";
import { CliError, Exit } from "../errors.ts";
import { providerIn } from "../input/asset-names.ts";
import { nameAndId, textOf } from "../terminal/view.ts";

export default {
  list: repos.list({ fields: assetFilterFields("repositories") }),

  add: repos.create({
    about: "Its provider must be connected first; see `integrations connect`.",
    fields: {
      ...NEW_REPO_FIELDS,
      businessUnit: BUSINESS_UNIT,
      newUnit: NEW_UNIT,
    },
    before({ values, context }) {
      values.provider ??= providerIn(context.invocation.typed.name?.[0] ?? "");
    },
    envelope: "repositories",
    done({ values, command }, { id, repositories }) {
      if (textOf(id) || !Array.isArray(repositories))
        return `Added the repository ${nameAndId(values.full_name, id)}`;
      const message = "the platform took the request, but its answer lists no repository that was added";
      throw new CliError(Exit.failure, "not_applied", message, {
        fix: command("repos", "list", "--search", textOf(values.full_name)),
      });
    },
    examples: ["pentestctl repos add acme/mobile --provider github"],
  }),

  update: repos.update({
    summary: "Change a repository's reviews, business unit or tags",
    fields: {
      ...REVIEW_SWITCHES,
      ...LABEL_CHANGES,
    },
    examples: ["pentestctl repos update acme/storefront --reviews on"],
  }),

  remove: repos.delete({
    verb: "remove",
    about:
      "This removes it from the platform only, and not from its provider. It first names the schedules that test it.",
    ...withItsSchedules("repository_ids"),
  }),

  branches: listing({
    path: repos.itemPath,
    summary: "List a repository's branches",
    operation: "repositories.branches",
    fields: { search: flag.text("text", "Only branches with this in their name") },
    empty: "No branches match.",
    examples: ["pentestctl repos branches acme/storefront"],
  }),

  pulls: listing({
    path: repos.itemPath,
    summary: "List a repository's pull requests",
    operation: "repositories.pullRequests",
    fields: { search: flag.text("text", "Only pull requests that match this") },
    empty: "No pull requests match.",
    examples: ["pentestctl repos pulls acme/storefront"],
  }),
} satisfies Members;
