import { policiesOf } from "../../src/sandbox/routes/knowledge/policies.ts";
import { addDomain, addRepository } from "../../src/sandbox/simulation/records.ts";
import { reviewSettingsOf } from "../../src/sandbox/simulation/reviews.ts";
import { newSchedule, schedulesOf } from "../../src/sandbox/simulation/schedules.ts";
import { newTestUser, testUsersOf } from "../../src/sandbox/simulation/test-users.ts";
import { withToken } from "./world.ts";

/** A world with a workspace file, which is an object or its text, and the line that applies it. */
export async function withWorkspaceFile(content, options, open = withToken) {
  const world = await open(options);
  world.write = (file) =>
    world.file("workspace.yaml", typeof file === "string" ? file : JSON.stringify(file, null, 1));
  world.look = `apply ${world.write(content)}`;
  world.line = `${world.look} --secret-dir ${world.file("secrets")} --yes`;
  world.schedules = schedulesOf(world.acme);
  world.users = testUsersOf(world.acme);
  world.state = () => stateOf(world.acme);
  return world;
}

/** The sandbox's records by kind, with the names and keys of a file. It does not go through the tool. */
export function stateOf(acme) {
  const domainName = (id) => acme.domains.find((one) => one.id === id)?.domain ?? id;
  const repoName = (id) => acme.repositories.find((one) => one.id === id)?.full_name ?? id;
  const users = testUsersOf(acme).map(({ id, domain_id, label, username, notes, meta }) => ({
    id,
    name: `${domainName(domain_id)}/${label}`,
    username,
    notes,
    password: meta.password,
  }));
  const { block_on_findings: block, blocking_severities } = reviewSettingsOf(acme);
  return structuredClone({
    repos: acme.repositories.map((one) => ({
      id: one.id,
      name: one.full_name,
      provider: one.provider,
      business_unit: one.business_unit,
      tags: one.tags.toSorted(),
      reviews: one.pr_review_enabled,
      on_push: one.pr_review_on_push,
    })),
    domains: acme.domains.map(({ id, domain: name, asset_type: type, context, business_unit, tags }) => ({
      id,
      name,
      type,
      context,
      business_unit,
      tags: tags.toSorted(),
    })),
    test_users: users,
    schedules: schedulesOf(acme).map(({ id, name, cron, timezone, isPaused: paused, meta: { options } }) => ({
      id,
      name,
      cron,
      timezone,
      paused,
      domains: options.domain_ids.map(domainName).sort(),
      repos: options.repository_ids.map(repoName).sort(),
      test_users: options.test_user_ids
        .map((user) => users.find((one) => one.id === user)?.name ?? user)
        .sort(),
      tier: options.scan_tier,
      focus: options.focus,
      notification_emails: options.notification_emails,
    })),
    reviews: [{ name: "", block, blocking_severities: blocking_severities.toSorted() }],
    policies: policiesOf(acme).map(
      ({ id, policy_key: name, policy_value: rule, is_active: active, metadata }) => ({
        id,
        name,
        rule,
        active,
        metadata,
      }),
    ),
    webhooks: acme.webhooks.map(({ id, url: name, events, is_active: active }) => ({
      id,
      name,
      events: events.toSorted(),
      active,
    })),
  });
}

/** Puts records in the form of `stateOf` in place of the samples. */
export function fill(acme, { repos, domains, test_users, schedules, policies, webhooks }) {
  const { platform } = acme;
  const stores = [acme.repositories, acme.domains, testUsersOf(acme), schedulesOf(acme), policiesOf(acme)];
  for (const store of stores) store.length = 0;
  const ids = new Map();
  for (const { name, reviews, on_push, ...rest } of repos) {
    const repo = addRepository(acme, { full_name: name, ...rest });
    ids.set(name, Object.assign(repo, { pr_review_enabled: reviews, pr_review_on_push: on_push }).id);
  }
  for (const { name, type, ...rest } of domains)
    ids.set(name, addDomain(acme, { domain: name, asset_type: type, ...rest }).id);
  for (const { name, password, ...rest } of test_users) {
    const [domain, label] = name.split("/");
    const user = newTestUser(platform, { domain_id: ids.get(domain), label, ...rest }, password);
    testUsersOf(acme).push(user);
    ids.set(name, user.id);
  }
  for (const { name, cron, timezone, paused, domains, repos, test_users, tier, ...rest } of schedules) {
    const [domain_ids, repository_ids, test_user_ids] = [domains, repos, test_users].map((names) =>
      names.map((one) => ids.get(one)),
    );
    const engagement_type = domains.length > 0 ? "live_test" : "code_review";
    const options = { domain_ids, repository_ids, test_user_ids, engagement_type, scan_tier: tier, ...rest };
    schedulesOf(acme).push({ ...newSchedule(platform, { name, cron, timezone }, options), isPaused: paused });
  }
  for (const { name, rule, active, metadata } of policies) {
    const fields = {
      policy_key: name,
      policy_value: rule,
      policy_type: "constraint",
      is_active: active,
      metadata,
    };
    policiesOf(acme).push({ id: platform.id("policy"), ...fields });
  }
  for (const { name, events, active } of webhooks) {
    const fields = { url: name, events, is_active: active, business_unit: null, secret_prefix: "whsec_old" };
    acme.webhooks.push({ id: platform.id("wh"), ...fields, meta: { secret: "whsec_old1", deliveries: [] } });
  }
}
