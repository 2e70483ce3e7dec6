import * as v from "valibot";
import { isAdmin } from "../../access/access.ts";
import { needs } from "../../access/guards.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, filled } from "../../http/requests.ts";
import type { Role, Token } from "../../model.ts";
import { USER_EMAIL } from "../../platform.ts";
import { named, perWorkspace, remove } from "../../store.ts";

export interface Grant {
  email: string;
  role: Role;
  scopes: Token["rbac_scopes"];
}

type Member = ReturnType<typeof newMember>;

export const MemberRole = v.picklist(["admin", "analyst", "viewer"]);
export const AssetLimits = v.optional(
  v.array(v.object({ type: v.picklist(["business_unit", "tag", "target"]), value: filled })),
  [],
);

export const userIdOf = (email: string): string => `user_${email.replace(/\W/g, "_")}`;

export function newMember(id: string, { email, role, scopes }: Grant, joinedAt: string, name = "") {
  const [firstName, lastName = null] = name.split(" ");
  const names = { firstName: firstName || null, lastName };
  return { id, userId: userIdOf(email), email, ...names, role, scopes, status: "active", joinedAt };
}

type Sample = [name: string, email: string, role: Role, scopes?: Grant["scopes"]];

const ACME: Sample[] = [
  ["Dana Okafor", "dana@acme.example", "analyst", [{ type: "business_unit", value: "payments" }]],
  ["Lee Tanaka", "lee@acme.example", "viewer"],
  ["Ada Novak", "ada@acme.example", "admin"],
];
const GLOBEX: Sample[] = [["Gil Moreau", "gil@globex.example", "admin"]];

export const membersOf = perWorkspace((workspace) => {
  const { platform } = workspace;
  const colleagues = [ACME, GLOBEX][platform.workspaces.indexOf(workspace)] ?? [];
  const everyone: Sample[] = [["Sandbox User", USER_EMAIL, workspace.role], ...colleagues];
  return everyone.map(([name, email, role, scopes = []], index) =>
    newMember(`member_${index + 1}`, { email, role, scopes }, platform.inDays((index - 9) * 30), name),
  );
});

/** Otherwise an analyst, who holds members:write, could make themselves an admin. */
export function requireRankFor(call: Call, ...roles: (Role | undefined)[]): void {
  if (roles.includes("admin") && !isAdmin(call)) refuse(403, "Only an admin may make or change an admin");
}

export const memberRoutes: Routes = (api) => {
  const write = needs("members:write");

  /** The member that the path names. Refuses if they may not get this role or, without a role, be removed. */
  const changeable = (call: Call, role?: Role): Member => {
    const member = named(call, membersOf(call), "Member");
    requireRankFor(call, member.role, role);
    const hasOtherAdmin = membersOf(call).some((other) => other !== member && other.role === "admin");
    if (role !== "admin" && !hasOtherAdmin) refuse(409, "The workspace would be left without an admin");
    return member;
  };

  api.get("/organization/members", needs("members:read"), (call) => call.json({ members: membersOf(call) }));

  api.patch("/organization/members/:id", write, async (call) => {
    const changes = await bodyOf(call, v.object({ role: MemberRole, scopes: AssetLimits }));
    const member = Object.assign(changeable(call, changes.role), changes);
    if (member.email === USER_EMAIL) call.var.workspace.role = member.role;
    return call.json({ member });
  });

  api.delete("/organization/members/:id", write, (call) => {
    const member = changeable(call);
    if (member.email === USER_EMAIL) refuse(409, "The sandbox's own user cannot be removed");
    remove(membersOf(call), member);
    return call.json({ success: true });
  });
};
