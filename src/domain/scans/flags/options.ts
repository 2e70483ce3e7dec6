import { allAssets, assetName, assetType } from "../../../api/assets.ts";
import type { PlainRecord } from "../../../api/records.ts";
import type { ScanRequest } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { FlagScope, Parsed } from "../../../cli/input.ts";
import { joinFields, moreFields, onOrOff, readFields, sentAs } from "../../../cli/resource/fields.ts";
import { recordsFlag } from "../../../cli/steps/choosing.ts";
import { findRecord } from "../../../cli/steps/naming.ts";
import { usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { distinct } from "../../../input/grouping.ts";
import { isSurelyId } from "../../../input/id-shape.ts";
import { union } from "../../../input/sets.ts";
import { collect, textOf } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import { domains, repositories } from "../../assets/flags/catalog.ts";
import { connectors } from "../../assets/resources/connectors.ts";
import { networkUsers, testUsers } from "../../assets/resources/test-users.ts";
import { isAssetName, resolveTargets, splitRepositories } from "../../assets/targets.ts";

// What a scan tests, and how. A schedule takes the same.

const BY_NAME: FlagScope = {
  scope: "assets:read",
  when: "for assets given by name",
  // A branch may look like a name, and so may the user of a git remote.
  onlyFor: (typed) => isAssetName(typed.replace(/@[^:\s,]*(?=[\s,]|$)/g, "")),
};

export const ASSET_FLAGS = {
  domain: flag.list("domain", "A domain to test, by id or name; repeat for more", {
    completes: domains,
    scopes: [BY_NAME],
  }),
  repo: flag.several(
    "repo[@branch]",
    "A repository to test, by id, name or git remote; repeat for more",
    splitRepositories,
    { completes: repositories, scopes: [BY_NAME] },
  ),
};

export const TIER = sentAs(
  "scan_tier",
  flag.choice("tier", "How thorough the pentest is; the platform's default is ultra", [
    "lite",
    "standard",
    "ultra",
  ]),
);

export const MAX_BUDGET = sentAs(
  "max_budget_usd",
  flag.number(
    "usd",
    "The most US dollars that a scan may spend on the language model (self-hosted)",
    0.01,
    1e6,
  ),
);

export const SCAN_FIELDS = {
  internalTarget: sentAs(
    "internal_targets",
    flag.list("host", "An IP address, range or host to test in a private network; repeat for more"),
  ),
  upload: sentAs(
    "upload_ids",
    flag.list("id", "Source code or a document that was uploaded before, by id; repeat for more"),
  ),
  ...flag.section("How it tests", {
    focus: flag.text("text", "What the pentest should concentrate on"),
    concerns: flag.text("text", "The risks that worry you most"),
    context: flag.text("text", "What the agents should know about the target"),
    tier: TIER,
    engagementType: flag.choice(
      "type",
      "The kind of pentest. The default is live_test with --domain, internal_infra with --internal-target, and otherwise code_review",
      ["live_test", "code_review", "internal_infra", "compliance_pentest"],
    ),
    connector: sentAs("connector_id", connectors.flag("The connector that reaches the private network")),
    knowledge: onOrOff("org_knowledge_enabled", "Whether the agents read the workspace's knowledge"),
    notify: sentAs(
      "",
      flag.list("email", "E-mail this address when the scan ends; repeat for more"),
      (emails) => ({
        notify_on_completion: true,
        notification_emails: emails,
      }),
    ),
    modelConfig: sentAs("model_config_id", flag.id("id", "The language model to use (self-hosted)")),
    maxBudget: MAX_BUDGET,
    input: moreFields("credentials, headers and domain_paths"),
  }),
};

const testUser = flag.section("How it tests", {
  testUser: recordsFlag(
    {
      ...testUsers.catalog,
      operations: [...testUsers.catalog.operations, ...networkUsers.catalog.operations],
    },
    "Sign in to the target as this test user, by id or label",
  ),
});

/** `others` are the keys of more flags that name a target. */
export function scanFlags(...others: string[]) {
  const domain = flag.asked({
    ...ASSET_FLAGS.domain,
    unless: ["repo", "internalTarget", "upload", "input", ...others],
  });
  return { ...ASSET_FLAGS, domain, ...SCAN_FIELDS, ...testUser };
}

/** The body of a start. A person picks the targets if none is named. */
export async function scanRequest(
  context: Context,
  api: Api,
  {
    domain,
    repo,
    testUser: users,
  }: Pick<Parsed<ReturnType<typeof scanFlags>>, "domain" | "repo" | "testUser">,
): Promise<ScanRequest> {
  const options = await readFields(context, api, SCAN_FIELDS);
  const ofOptions = ["domain_ids", "repository_ids", "internal_targets", "upload_ids"].map(
    (field) => options[field],
  );
  const isNamed = [domain, repo, context.invocation.input.source, ...ofOptions].some((given) =>
    textOf(given),
  );
  const targets = isNamed ? await resolveTargets(api, domain, repo) : await pickTargets(context, api);
  const test_user_ids = await testUserIds(
    context,
    api,
    { ...options, ...(targets.domain_ids && targets) },
    users,
  );
  const body = joinFields(options, { ...targets, test_user_ids });
  if (!body.domain_ids) body.engagement_type ??= usualEngagement(body.domain_ids, body.internal_targets);
  return body;
}

/** The platform's default is a live test, which needs a domain. */
export function usualEngagement(domains: unknown, internalTargets: unknown): string {
  if (textOf(domains)) return "live_test";
  return textOf(internalTargets) ? "internal_infra" : "code_review";
}

/** A label is looked for among the test users of the scan's domains and of its network. */
async function testUserIds(
  context: Context,
  api: Api,
  { domain_ids: domainIds = [], connector_id: connector }: ScanRequest,
  typed: string[],
): Promise<string[] | undefined> {
  if (typed.length === 0) return undefined;
  const catalogs = [
    ...domainIds.map((id) => testUsers.catalogIn(id)),
    ...present([connector]).map((id) => networkUsers.catalogIn(id)),
  ];
  const [first] = catalogs;
  if (!first && typed.every(isSurelyId)) return typed;
  if (!first) throw usageError("--test-user needs --domain or --connector, which the test user belongs to");
  const list = async (reader: Api): Promise<PlainRecord[]> =>
    distinct(
      (await Promise.all(catalogs.map(async (one) => collect(await one.list(reader, Infinity))))).flat(),
    );
  const ids: string[] = [];
  for (const word of typed) ids.push((await findRecord(context, api, { ...first, list }, word)).id);
  return union(ids);
}

async function pickTargets({ ask }: Context, api: Api): Promise<ScanRequest> {
  const question = { message: "What should be tested? This spends credits.", flag: "--domain or --repo" };
  ask.requirePerson(question.flag);
  const all = await allAssets(api);
  if (all.length === 0) throw usageError("this workspace has no domain or repository to test");
  const chosen = await ask.pickMany(
    question,
    all.map((asset) => ({ name: assetName(asset), value: asset })),
  );
  const ids = (type: string): string[] =>
    chosen.filter((asset) => assetType(asset) === type).map(({ id }) => id);
  return resolveTargets(api, ids("domain"), ids("repository"));
}
