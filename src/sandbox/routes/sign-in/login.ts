import { randomInt } from "node:crypto";
import * as v from "valibot";
import { ALL_SCOPES, leastRole, MINIMUM_SCOPES, NAMED_PROFILES } from "../../access/scopes.ts";
import { signInDevice, signInRecord } from "../../access/tokens.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { bodyOf, optionalFlag } from "../../http/requests.ts";
import type { DeviceRequest, Workspace } from "../../model.ts";
import type { Platform } from "../../platform.ts";
import { withId } from "../../store.ts";
import { chosenScopes, DEVICE, SCOPE_CHOICE } from "./request-fields.ts";

const LIFETIME_S = 900;
const INTERVAL_S = 1;
const SLOW_DOWN_S = 5;
const SLOW_CLOCK_RATE = 0.9;

const Poll = v.object({
  device_code: v.string(),
  interactive: optionalFlag,
  ...DEVICE,
  ...SCOPE_CHOICE,
});
const Complete = v.object({ selection_token: v.string(), organization_id: v.string(), ...SCOPE_CHOICE });

/** Without vowels, so that a code spells nothing. */
const codeHalf = (): string =>
  Array.from({ length: 4 }, () => "BCDFGHJKLMNPQRSTVWXZ"[randomInt(20)]).join("");

/** Notes a poll, and tells whether it gets `slow_down`. */
function isTooEarly(platform: Platform, request: DeviceRequest): boolean {
  const waitedMs = platform.now() - request.lastPollAt;
  request.lastPollAt = platform.now();
  if (!platform.has("slow-clock")) return request.state === "pending" && waitedMs < INTERVAL_S * 900;
  const isEarly = waitedMs * SLOW_CLOCK_RATE < request.intervalS * 1000;
  if (isEarly) request.intervalS += SLOW_DOWN_S;
  return isEarly;
}

/** The device flow. These routes take no token. */
export const loginRoutes: Routes = (api, platform) => {
  const selections = new Map<string, { instanceId: string; deviceName: string; expiresAt: number }>();

  api.post("/cli/login", (call) => {
    const device_code = platform.secret("device");
    const user_code = `${codeHalf()}-${codeHalf()}`;
    const expiresAt = platform.now() + LIFETIME_S * 1000;
    platform.deviceRequests.set(device_code, {
      userCode: user_code,
      state: "pending",
      expiresAt,
      lastPollAt: platform.has("slow-clock") ? platform.now() : 0,
      intervalS: INTERVAL_S,
    });
    const verification_uri = `${platform.url}/device`;
    const verification_uri_complete = `${verification_uri}?code=${user_code}`;
    return call.json({
      device_code,
      user_code,
      verification_uri,
      verification_uri_complete,
      expires_in: LIFETIME_S,
      interval: INTERVAL_S,
    });
  });

  api.post("/cli/login/poll", async (call) => {
    if (platform.has("failing-poll")) refuse(500, "The sign-in service is unavailable");
    const body = await bodyOf(call, Poll);
    if ([body.interactive, body.scopes, body.scope_profile].filter(Boolean).length > 1) {
      refuse(422, "Give at most one of interactive, scopes and scope_profile");
    }
    const request = platform.deviceRequests.get(body.device_code);
    if (!request || request.expiresAt <= platform.now()) return call.json({ error: "expired_token" }, 400);
    if (request.state === "denied") return call.json({ error: "access_denied" }, 400);
    if (isTooEarly(platform, request)) return call.json({ error: "slow_down" }, 400);
    if (request.state === "pending") return call.json({ error: "authorization_pending" }, 400);

    platform.deviceRequests.delete(body.device_code);
    const device = { instanceId: body.client_instance_id, deviceName: body.device_name };
    if (!body.interactive) {
      const workspace = platform.workspaces[0] as Workspace;
      return call.json(signInRecord(signInDevice(workspace, { ...device, ...chosenScopes(body) })));
    }
    const selection_token = platform.secret("selection");
    selections.set(selection_token, { ...device, expiresAt: request.expiresAt });
    return call.json({
      selection_required: true,
      selection_token,
      organizations: platform.workspaces.map(({ id, name, role }) => ({ id, name, role })),
      scopes: ALL_SCOPES.map((scope) => ({
        scope,
        description: scope.split(":").reverse().join(" "),
        min_role: leastRole(scope),
        default: NAMED_PROFILES.recommended.includes(scope),
        minimum: MINIMUM_SCOPES.includes(scope),
      })),
    });
  });

  api.post("/cli/login/complete", async (call) => {
    const body = await bodyOf(call, Complete);
    const device = selections.get(body.selection_token);
    if (!device || device.expiresAt <= platform.now()) refuse(400, "This sign-in has expired; start again");
    const workspace = withId(platform.workspaces, body.organization_id, "Workspace");
    const token = signInDevice(workspace, { ...device, ...chosenScopes(body) });
    selections.delete(body.selection_token);
    return call.json(signInRecord(token));
  });
};
