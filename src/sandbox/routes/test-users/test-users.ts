import * as v from "valibot";
import { requireUnit } from "../../access/access.ts";
import { needs } from "../../access/guards.ts";
import { visibleAssets } from "../../access/viewpoint.ts";
import type { Call, Routes } from "../../http/call.ts";
import { bodyOf, filled, given, optionalTexts } from "../../http/requests.ts";
import {
  MFA_METHODS,
  newTestUser,
  servesDomain,
  type TestUser,
  testUserRow,
  testUsersOf,
  usersOfNetwork,
} from "../../simulation/test-users.ts";
import { named, remove, withId } from "../../store.ts";
import { domainOf } from "../assets/assets.ts";

export const OF_DOMAIN = "/domains/:id/test-users";
export const OF_NETWORK = "/networks/:network/test-users";

const text = v.nullish(v.string());
const Create = v.object({
  label: filled,
  username: filled,
  password: text,
  notes: text,
  login_url: text,
  mfa_method: v.optional(v.picklist(MFA_METHODS)),
  totp_secret: text,
  mfa_email: text,
  scope_domain_ids: optionalTexts,
});
const Update = v.partial(Create);

/** The test users of the domain or the network in the path. A network is in no business unit. */
export function usersInPath(call: Call): TestUser[] {
  const network = call.req.param("network");
  if (network) {
    requireUnit(call, null);
    return usersOfNetwork(call.var.workspace, network);
  }
  const { id } = domainOf(call);
  return testUsersOf(call).filter((user) => servesDomain(user, id));
}

export const testUserOf = (call: Call): TestUser => named(call, usersInPath(call), "Test user", "user");

export const testUserRoutes: Routes = (api, platform) => {
  const [read, write] = [needs("test_users:read"), needs("test_users:write")];

  const change = (call: Call, user: TestUser, changes: v.InferOutput<typeof Update>): void => {
    const { password, totp_secret, ...fields } = changes;
    for (const id of fields.scope_domain_ids ?? []) {
      withId(visibleAssets(call, "domains"), id, `Domain ${id}`);
    }
    Object.assign(user, fields, { updated_at: platform.iso() });
    Object.assign(user.meta, given({ password, totp_secret }));
  };

  for (const path of [OF_DOMAIN, OF_NETWORK]) {
    api.get(path, read, (call) => {
      const users = usersInPath(call);
      const latest = users.flatMap(({ meta }) => meta.checks.slice(-1));
      return call.json({
        items: users.map(testUserRow),
        auth_checks: Object.fromEntries(latest.map((check) => [check.test_user_id, check])),
        agentmail_configured: true,
      });
    });

    api.delete(`${path}/:user`, write, (call) => {
      const user = testUserOf(call);
      const domain = call.req.param("id");
      const detached = domain !== undefined && domain !== user.domain_id;
      if (detached) user.scope_domain_ids = user.scope_domain_ids.filter((id) => id !== domain);
      else remove(testUsersOf(call), user);
      return call.json({ id: user.id, deleted: !detached, detached });
    });
  }

  api.post(OF_DOMAIN, write, async (call) => {
    const { id: domain_id } = domainOf(call);
    const { label, username, ...more } = await bodyOf(call, Create);
    const user = newTestUser(platform, { domain_id, label, username });
    change(call, user, more);
    testUsersOf(call).push(user);
    return call.json(testUserRow(user), 201);
  });

  api.patch(`${OF_DOMAIN}/:user`, write, async (call) => {
    const user = testUserOf(call);
    change(call, user, await bodyOf(call, Update));
    return call.json(testUserRow(user));
  });
};
