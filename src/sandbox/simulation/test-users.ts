import { sees } from "../access/access.ts";
import { visibleAssets } from "../access/viewpoint.ts";
import { type Call, withoutMeta } from "../http/call.ts";
import type { Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";
import { perWorkspace, records } from "../store.ts";

const STEP_MS = 900;

export const MFA_METHODS = ["none", "totp", "email_otp", "magic_link"] as const;

export type Check = ReturnType<typeof newCheck>;

type Mail = ReturnType<typeof newMail>;

export interface TestUser {
  id: string;
  /** A test user belongs to one domain or to one network. */
  domain_id: string | null;
  network_id: string | null;
  label: string;
  username: string;
  notes: string | null;
  login_url: string | null;
  mfa_method: (typeof MFA_METHODS)[number];
  mfa_email: string | null;
  scope_domain_ids: string[];
  updated_at: string;
  /** Checks and mails are oldest first. */
  meta: { password?: string | null; totp_secret?: string | null; checks: Check[]; mails: Mail[] };
}

export function newTestUser(
  platform: Platform,
  { label, username, ...fields }: Pick<TestUser, "label" | "username"> & Partial<TestUser>,
  password?: string,
): TestUser {
  return {
    id: platform.id("tuser"),
    domain_id: null,
    network_id: null,
    label,
    username,
    notes: null,
    login_url: null,
    mfa_method: "none",
    mfa_email: null,
    scope_domain_ids: [],
    updated_at: platform.iso(),
    meta: { password, checks: [], mails: [] },
    ...fields,
  };
}

function newCheck(platform: Platform, test_user_id: string, created_at: string) {
  return {
    id: `check_${platform.count("check")}`,
    test_user_id,
    status: "pending",
    failure_code: null as string | null,
    created_at,
    completed_at: null as string | null,
  };
}

function newMail(platform: Platform, timestamp: string) {
  const number = platform.count("login mail");
  const detected_code = String(100_000 + ((number * 382_913) % 900_000));
  return {
    id: `msg_${number}`,
    from: "no-reply@sandbox.example",
    subject: "Your sign-in code",
    timestamp,
    detected_code,
    text: `Your sign-in code is ${detected_code}.\n\nIt is good for ten minutes.\n`,
  };
}

export const testUsersOf = records<TestUser>(({ domains: [shop], platform }) => {
  const then = platform.daysAgo(2);
  const home = { domain_id: shop?.id, login_url: `https://${shop?.domain}/login`, updated_at: then };
  const shopper = newTestUser(
    platform,
    { ...home, label: "Shopper", username: "shopper@acme.example" },
    "made-up",
  );
  shopper.meta.checks.push({
    ...newCheck(platform, shopper.id, then),
    status: "succeeded",
    completed_at: then,
  });

  const address = "mail-shopper@inbox.sandbox.example";
  const byMail = {
    label: "Mail shopper",
    username: address,
    mfa_method: "email_otp",
    mfa_email: address,
  } as const;
  const mailShopper = newTestUser(platform, { ...home, ...byMail }, "made-up");
  mailShopper.meta.mails.push(newMail(platform, then));
  return [shopper, mailShopper];
});

export const servesDomain = ({ domain_id, scope_domain_ids }: TestUser, id: string): boolean =>
  domain_id === id || scope_domain_ids.includes(id);

/** The test users that the caller sees. Those of a network are in no business unit. */
export function visibleTestUsers(call: Call): TestUser[] {
  const { token, workspace } = call.var;
  const domains = visibleAssets(call, "domains");
  return testUsersOf(workspace).filter((user) =>
    user.network_id ? sees(token, null) : domains.some(({ id }) => servesDomain(user, id)),
  );
}

const knownNetworksOf = perWorkspace(() => new Set<string>());

/** Any id names a network, which has one test user when it is first looked at. */
export function usersOfNetwork(workspace: Workspace, network_id: string): TestUser[] {
  const [users, known] = [testUsersOf(workspace), knownNetworksOf(workspace)];
  if (!known.has(network_id)) {
    known.add(network_id);
    users.push(
      newTestUser(workspace.platform, { network_id, label: "Operator", username: "operator" }, "made-up"),
    );
  }
  return users.filter((user) => user.network_id === network_id);
}

export const cannotLogIn = ({ meta }: TestUser): boolean => meta.password?.includes("wrong") ?? false;

export function startCheck(platform: Platform, user: TestUser): Check {
  const check = newCheck(platform, user.id, platform.iso());
  user.meta.checks.push(check);
  const fails = cannotLogIn(user);
  const end = (): void => {
    check.status = fails ? "failed" : "succeeded";
    check.failure_code = fails ? "invalid_credentials" : null;
    check.completed_at = platform.iso();
    if (user.mfa_email && !fails) user.meta.mails.push(newMail(platform, check.completed_at));
  };
  platform.later(STEP_MS, () => {
    check.status = "running";
    platform.later(STEP_MS, end);
  });
  return check;
}

export function testUserRow(user: TestUser): object {
  const { password, totp_secret } = user.meta;
  return { ...withoutMeta(user), has_password: Boolean(password), has_totp_secret: Boolean(totp_secret) };
}
