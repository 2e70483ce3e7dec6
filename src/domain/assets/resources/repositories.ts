import * as flag from "../../../cli/flags.ts";
import { onOrOff, sentAs } from "../../../cli/resource/fields.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { repositoryName } from "../../../input/asset-names.ts";
import { repositories } from "../flags/catalog.ts";
import { newAssetName } from "../flags/fields.ts";
import { ASSET_NAMES } from "../targets.ts";

export const SOURCE_CONTROL = ["github", "gitlab", "bitbucket", "azure_repos"];

export const repos = resource({
  noun: "repository",
  plural: "repositories",
  group: "repos",
  routes: "repositories",
  name: "full_name",
  isKnownByName: true,
  ...ASSET_NAMES,
  here: repositories.here,
  example: "acme/storefront",
  columns: [
    ["Name", "full_name", "id"],
    ["Provider", "provider"],
    ["PR reviews", "pr_review_enabled"],
    ["Business unit", "business_unit"],
    ["Tags", "tags"],
    ["Last scan", "last_scan_at", "time"],
  ],
});

/** `--repo`, for what belongs to one. */
export const repoFlag = flag.asked(repos.flag());

export const INSTALLATION = sentAs(
  "installation_id",
  flag.integer("The provider's installation id, as `integrations list` shows it", 1, Number.MAX_SAFE_INTEGER),
);

export const NEW_REPO_FIELDS = {
  name: sentAs(
    "full_name",
    newAssetName("repository", "The repository's name, such as acme/shop, or its git remote", repositoryName),
  ),
  provider: flag.choice("provider", "Where the repository is hosted", SOURCE_CONTROL),
  installation: INSTALLATION,
};

export const REVIEW_SWITCHES = flag.section("Reviews of pull requests", {
  reviews: onOrOff("pr_review_enabled", "Whether pull requests are reviewed"),
  onPush: onOrOff("pr_review_on_push", "Whether each push is reviewed again"),
  approvals: onOrOff("pr_review_approvals_enabled", "Whether a review may approve a pull request"),
  nonBlocking: onOrOff("pr_review_non_blocking", "Whether a pull request can be merged despite findings"),
});
