import { allAssets } from "../api/assets.ts";
import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { sentAs } from "../cli/resource/fields.ts";
import type { Call } from "../cli/resource/request.ts";
import { CHECKS_UNIT, NEW_UNIT, unitResolver } from "../domain/assets/flags/business-unit.ts";
import { invitations, limitsIn, members } from "../domain/members/resources.ts";
import { CliError, Exit, unlessStopped, usageError } from "../errors.ts";
import type { Row } from "../http/rows.ts";
import { unwrapPasted } from "../input/text.ts";
import { textOf } from "../terminal/view.ts";

const ROLE = flag.choice("role", "The member's role", ["admin", "analyst", "viewer"]);

const UNITS = sentAs(
  "scopes",
  flag.repeated(
    "unit",
    "Limit the member to this business unit; repeat for more (Enterprise plan)",
    CHECKS_UNIT,
  ),
  async (units, context, api) => {
    const resolve = unitResolver(context, () => allAssets(api));
    const limits: Row[] = [];
    for (const unit of units) limits.push({ type: "business_unit", value: await resolve(unit) });
    return limits;
  },
);

function parseEmail(typed: string): string {
  const email = unwrapPasted(/<[^<>]+>/.exec(typed)?.[0] ?? typed).replace(/^mailto:/i, "");
  if (/^[^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>.]+$/.test(email) && typed.split("@").length === 2) return email;
  throw usageError(`"${typed}" is not one e-mail address`);
}

/** The form in which limits are sent is assumed. Taken wrongly, it would open every asset to them. */
function requireLimits({ values, command }: Call, record: Row | undefined, ...undo: string[]): void {
  const sent = limitsIn(values);
  if (!sent || sent === "all assets" || (record && limitsIn(record) === sent)) return;
  const found = record && limitsIn(record);
  const message = found
    ? `the platform took the request, but they see ${found}, and not ${sent}`
    : `the platform took the request, but it cannot be read back that they see only ${sent}`;
  throw new CliError(Exit.failure, "not_applied", message, { fix: command(...undo) });
}

export default {
  list: members.list(),

  invite: members.create({
    summary: "Invite a person to the workspace, by e-mail",
    about: "They are in `invitations list` until they accept. Without --business-unit, they see all assets.",
    alsoSends: ["invitations.list"],
    fields: {
      email: flag.asked(flag.argument(flag.single("email", "Their e-mail address", parseEmail))),
      role: { ...ROLE, help: "The member's role, if not the platform's default" },
      businessUnit: { ...UNITS, scopes: [...CHECKS_UNIT.scopes, { scope: "invitations:read" }] },
      newUnit: NEW_UNIT,
    },
    envelope: "invitation",
    question: ({ values }) => `Invite ${values.email}${values.role ? ` as ${values.role}` : ""}?`,
    asksOnlyPeople: true,
    proof: (call) => invitations.appears(call),
    checkWith: () => ["invitations", "list", "--all"],
    done: ({ values }) => `Invited ${values.email}`,
    async show(call, answer) {
      const { email, scopes } = call.values;
      await invitations.showChanged(call, answer);
      if (!scopes) return;
      const listed =
        "scopes" in answer ? [answer] : await invitations.all(call.api.quietly).catch(unlessStopped);
      const made = listed?.findLast(
        (one) => one === answer || textOf(one.email).toLowerCase() === textOf(email).toLowerCase(),
      );
      requireLimits(call, made, "invitations", "revoke", textOf(email));
    },
    examples: ["pentestctl members invite kim@acme.example --role analyst --business-unit retail"],
  }),

  update: members.update({
    summary: "Change a member's role, or the assets that they see",
    alsoNeeds: ["members.list"],
    fields: {
      role: ROLE,
      businessUnit: UNITS,
      newUnit: NEW_UNIT,
      noBusinessUnit: sentAs(
        "scopes",
        flag.toggle("Let the member see all assets", { conflicts: ["businessUnit"] }),
        () => [],
      ),
    },
    question: ({ subject, values }) =>
      `Make ${subject} ${values.role}, seeing ${limitsIn(values) ?? "what they see now"}?`,
    asksOnlyPeople: true,
    // The role is required, and leaving the limits out may clear them.
    async before(call) {
      const member = await members.named(call);
      call.values.role ??= member.role;
      call.values.scopes ??= member.scopes;
    },
    async show(call, answer) {
      await members.showChanged(call, answer);
      requireLimits(
        call,
        "scopes" in answer ? answer : await members.find(call.api, call.ids),
        "members",
        "list",
      );
    },
    examples: ["pentestctl members update dana@acme.example --role viewer"],
  }),

  remove: members.delete({
    verb: "remove",
    about:
      "They lose their access to this workspace. For somebody who has not accepted yet, use `invitations revoke`.",
  }),
} satisfies Members;
