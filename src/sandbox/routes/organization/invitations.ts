import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { bodyOf } from "../../http/requests.ts";
import type { Platform } from "../../platform.ts";
import { deleted, named, records } from "../../store.ts";
import { AssetLimits, type Grant, MemberRole, membersOf, newMember, requireRankFor } from "./members.ts";

const LIFETIME_DAYS = 7;

const Invite = v.object({
  email: v.pipe(v.string(), v.rfcEmail(), v.toLowerCase()),
  role: v.optional(MemberRole, "analyst"),
  scopes: AssetLimits,
});

function newInvitation(platform: Platform, id: string, grant: Grant) {
  return {
    id,
    ...grant,
    state: "pending",
    expiresAt: platform.inDays(LIFETIME_DAYS),
    createdAt: platform.iso(),
  };
}

const invitationsOf = records(({ platform }) => [
  newInvitation(platform, "invitation_1", { email: "sam@acme.example", role: "viewer", scopes: [] }),
]);

export const invitationRoutes: Routes = (api, platform) => {
  api.post("/organization/members", needs("members:write"), async (call) => {
    const grant = await bodyOf(call, Invite);
    requireRankFor(call, grant.role);
    const isThem = ({ email }: Grant): boolean => email === grant.email;
    if (membersOf(call).some(isThem)) refuse(409, `${grant.email} is a member already`);
    if (invitationsOf(call).some(isThem)) refuse(409, `${grant.email} is invited already`);
    const invitation = newInvitation(platform, platform.id("invitation"), grant);
    invitationsOf(call).push(invitation);
    return call.json({ invitation }, 201);
  });

  api.get("/organization/invitations", needs("invitations:read"), (call) =>
    call.json({ invitations: invitationsOf(call) }),
  );

  api.delete("/organization/invitations/:id", needs("invitations:write"), (call) =>
    deleted(invitationsOf(call), named(call, invitationsOf(call), "Invitation")),
  );
};

/** Outside the API: stands for everyone who was invited following the link in their mail. */
export const acceptanceRoutes: Routes = (app, platform) => {
  app.post("/sandbox/invitations/accept", (call) => {
    const accepted = platform.workspaces.flatMap((workspace) => {
      const waiting = invitationsOf(workspace).splice(0);
      const joined = waiting.map((grant) => newMember(platform.id("member"), grant, platform.iso()));
      membersOf(workspace).push(...joined);
      return joined.map(({ email }) => email);
    });
    return call.json({ accepted });
  });
};
