import * as flag from "../../cli/flags.ts";
import { sentAs, unsent } from "../../cli/resource/fields.ts";
import { writing } from "../../cli/resource/writes.ts";
import { scanId } from "../../domain/scans/flags/catalog.ts";
import { noRequireLogin } from "../../domain/scans/flags/whole.ts";
import { requireExportable } from "./export/readiness.ts";

export default writing({
  summary: "Upload a scan's findings to GitHub code scanning",
  about: "Without the Enterprise plan, download them with `scans sarif` and upload that file yourself.",
  operation: "sarif.upload",
  alsoNeeds: ["scans.get"],
  requires: ["enterprise"],
  path: { id: scanId },
  fields: {
    repo: sentAs("repository", flag.id("owner/name", "The repository, if the scan has several")),
    ref: flag.id("ref", "The git ref that the findings belong to, such as refs/heads/main"),
    commit: sentAs("commit_sha", flag.id("sha", "The commit that the findings belong to")),
    checkoutUri: flag.id("uri", "The folder that the findings' paths are relative to"),
    githubApi: sentAs("github_api_base_url", flag.id("url", "The API URL of a GitHub Enterprise Server")),
    noRequireLogin: unsent(noRequireLogin),
  },
  before: requireExportable,
  question: ({ subject }) => `Send the findings of ${subject} to GitHub?`,
  checkWith: () => "look at the repository's code scanning alerts on GitHub",
  done: ({ subject }) => `Sent the findings of ${subject} to GitHub`,
  examples: ["pentestctl scans upload-sarif scan_c104e751 --ref refs/heads/main --yes"],
});
