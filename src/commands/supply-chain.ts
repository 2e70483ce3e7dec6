import { route } from "../api/operations.ts";
import { isUnderWay } from "../api/scans.ts";
import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { ID_COLUMN, toColumns } from "../cli/resource/columns.ts";
import { downloading, SBOM_FORMAT } from "../cli/resource/downloads.ts";
import { either } from "../cli/resource/either.ts";
import { onOrOff, sentAs, unsent, type Values } from "../cli/resource/fields.ts";
import { listing, showing } from "../cli/resource/reads.ts";
import type { Call, RequestSpec } from "../cli/resource/request.ts";
import { type WriteSpec, writing } from "../cli/resource/writes.ts";
import { repoFlag, repos } from "../domain/assets/resources/repositories.ts";
import { alreadyRunning, CliError, Exit } from "../errors.ts";
import { openList } from "../http/lists.ts";
import { unwrap } from "../http/response.ts";
import { asRecord } from "../input/json.ts";
import { collect, textOf } from "../terminal/view.ts";
import { present } from "../terminal/words.ts";

/** By default the latest scan of the repository is meant. */
const WHICH_SCAN = {
  snapshot: sentAs(
    "snapshot_id",
    flag.id("id", "Use this earlier snapshot of the dependencies, by id, and not the latest"),
  ),
  job: sentAs(
    "job_id",
    flag.id("id", "Use the check of a pull request, by its job id, and not the latest snapshot", {
      conflicts: ["snapshot"],
    }),
  ),
};

const SCAN = {
  summary: "Scan a repository's dependencies, which may spend credits",
  effect: "spend",
  checkWith: () => ["supply-chain", "summary"],
} satisfies Partial<WriteSpec>;

const SUMMARY = {
  path: { repo: repoFlag },
  summary: "Show the dependency totals of the workspace, or of one repository",
  operation: "dependencies.summary",
} satisfies Partial<RequestSpec>;

const policyIn = (summary: unknown): Values =>
  asRecord(unwrap(summary, "summary").policy ?? asRecord(summary).policy);

/** A repository that was never scanned must not look clean. The job of a pull request has no snapshot either. */
function requireScanned({ subject, ids, values, command }: Call, { snapshot }: Values): void {
  if (snapshot !== null || values.job_id) return;
  const fix = command("supply-chain", "scan", "--repo", ...ids);
  throw new CliError(Exit.notFound, "not_found", `the dependencies of ${subject} have not been scanned`, {
    fix,
  });
}

async function requireIdle({ api, ids: [id], subject, lock, command }: Call): Promise<void> {
  await lock("starting a scan of dependencies");
  const rows = await collect(openList(api, { ...route("supplyChain.summary"), listKey: "repositories" }));
  const latest = asRecord(
    rows.find(({ repository }) => asRecord(repository).id === id)?.latest_supply_chain_scan,
  );
  if (!isUnderWay(latest.status)) return;
  throw alreadyRunning(
    `the dependencies of ${subject} are being scanned`,
    command("scans", "wait", textOf(latest.id)),
  );
}

const REPOSITORY_ROWS = toColumns([
  ["Repository", ({ repository }) => asRecord(repository).full_name ?? repository],
  ["Findings", "summary.finding_count"],
  ["Malicious", "summary.malicious_count"],
  ["Last scan", "latest_supply_chain_scan.status", "state"],
  ["Started", "latest_supply_chain_scan.created_at", "time"],
  ["Components", "summary.component_count"],
]);

export default {
  summary: either(
    showing({
      ...SUMMARY,
      operation: "supplyChain.summary",
      path: {},
      title: "Supply chain",
      lists: { repositories: REPOSITORY_ROWS },
      examples: ["pentestctl supply-chain summary"],
    }),
    showing({
      ...SUMMARY,
      path: { repo: flag.asked(repos.flag("Only this repository")) },
      fields: WHICH_SCAN,
      title: ({ subject }) => `Supply chain of ${subject}`,
      examples: ["pentestctl supply-chain summary --repo acme/storefront"],
    }),
  ),

  scan: either(
    writing({
      ...SCAN,
      about: "`supply-chain summary` shows how the latest scan of each repository stands.",
      operation: "dependencies.scan",
      alsoNeeds: ["supplyChain.summary"],
      path: { repo: repoFlag },
      guard: requireIdle,
      question: ({ subject }) => `Scan the dependencies of ${subject}? This may spend credits.`,
      done: ({ subject }) => `Started a scan of the dependencies of ${subject}`,
      examples: [],
    }),
    writing({
      ...SCAN,
      operation: "supplyChain.pentest",
      fields: { all: unsent(flag.toggle("Scan every repository that is eligible and idle")) },
      question: () => "Scan the dependencies of every repository? This may spend credits.",
      done: () => "Asked for a scan of the dependencies of every repository",
      examples: [
        "pentestctl supply-chain scan --all --yes",
        "pentestctl supply-chain scan --repo acme/storefront --yes",
      ],
    }),
  ),

  findings: listing({
    path: { repo: repoFlag },
    summary: "List the open findings in a repository's dependencies",
    operation: "dependencies.findings",
    fields: {
      component: sentAs("component_id", flag.word("id", "Only the findings of this component")),
      ...WHICH_SCAN,
    },
    empty: "No open findings.",
    ifEmpty: requireScanned,
    columns: [
      ID_COLUMN,
      ["Severity", "severity", "state"],
      ["Package", ({ package_name: name, package_version: version }) => present([name, version]).join("@")],
      ["Title", "title"],
      ["Fixed in", "fixed_version"],
      ["Manifest", "manifest_path"],
      ["Direct", "direct"],
    ],
    examples: ["pentestctl supply-chain findings --repo acme/storefront"],
  }),

  components: listing({
    path: { repo: repoFlag },
    summary: "List a repository's dependencies",
    operation: "dependencies.list",
    fields: {
      search: sentAs("q", flag.text("text", "Only components that match this")),
      ecosystem: flag.word("name", "Only components of this ecosystem, such as npm"),
      status: flag.word("status", "Only components with this status"),
      relationship: flag.choice("kind", "Only components with this relationship to the repository", [
        "direct",
        "transitive",
      ]),
      manifest: sentAs("source_file", flag.id("path", "Only components from this manifest file")),
      changed: flag.toggle("Only components that the pull request changes"),
      ...WHICH_SCAN,
    },
    empty: "No components match.",
    ifEmpty: requireScanned,
    columns: [
      ID_COLUMN,
      ["Name", "name"],
      ["Version", "version"],
      ["Worst finding", "highest_open_severity", "state"],
      ["Ecosystem", "ecosystem"],
      ["Relationship", "relationship"],
      ["Status", "status", "state"],
      ["Manifest", "manifest_path"],
    ],
    examples: ["pentestctl supply-chain components --repo acme/storefront --relationship direct"],
  }),

  sbom: downloading({
    path: { repo: repoFlag },
    summary: "Download a repository's software bill of materials (SBOM)",
    operation: "dependencies.sbom",
    fields: { as: SBOM_FORMAT, ...WHICH_SCAN },
    kind: "json",
    isShared: true,
    examples: ["pentestctl supply-chain sbom --repo acme/storefront --as spdx --output sbom.json"],
  }),

  policy: either(
    showing({
      ...SUMMARY,
      summary: "Show or change a repository's policy on unsafe dependencies",
      pick: policyIn,
      title: ({ subject }) => `Supply chain policy of ${subject}`,
      examples: ["pentestctl supply-chain policy --repo acme/storefront"],
    }),
    writing({
      ...SUMMARY,
      operation: "dependencies.setPolicy",
      fields: {
        scans: onOrOff("supply_chain_enabled", "Whether the repository's dependencies are scanned"),
        prChecks: onOrOff(
          "supply_chain_pr_checks_enabled",
          "Whether the dependencies of pull requests are checked",
        ),
        mode: sentAs(
          "supply_chain_policy_mode",
          flag.id("mode", "What a finding does: monitor or block", { completes: ["monitor", "block"] }),
        ),
      },
      envelope: "policy",
      // The policy is read under shorter names than it is written.
      readsBack: ({ values }) => ({
        ...values,
        enabled: values.supply_chain_enabled,
        pr_checks_enabled: values.supply_chain_pr_checks_enabled,
        mode: values.supply_chain_policy_mode,
      }),
      checkWith: ({ ids }) => ["supply-chain", "policy", "--repo", ...ids],
      done: ({ subject }) => `Changed the supply chain policy of ${subject}`,
      examples: ["pentestctl supply-chain policy --repo acme/storefront --mode block"],
    }),
  ),
} satisfies Members;
