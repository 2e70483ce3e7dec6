import type { Members } from "../cli/group.ts";
import { invitations } from "../domain/members/resources.ts";

export default {
  list: invitations.list({ about: "`members invite` sends one." }),
  revoke: invitations.delete({ verb: "revoke" }),
} satisfies Members;
