import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { NEW_UNIT } from "../../domain/assets/flags/business-unit.ts";
import { assetFilterFields, BUSINESS_UNIT, LABEL_CHANGES, TAGS } from "../../domain/assets/flags/fields.ts";
import { domains, NEW_DOMAIN_FIELDS } from "../../domain/assets/resources/domains.ts";
import { withItsSchedules } from "../../domain/schedules/resources.ts";

export default {
  list: domains.list({
    fields: {
      ...assetFilterFields("domains"),
      state: sentAs(
        "verified",
        flag.choice("state", "Only domains in this state", ["verified", "unverified"], { alias: "status" }),
        (state) => state === "verified",
      ),
    },
    examples: ["pentestctl domains list", "pentestctl domains list --status unverified"],
  }),

  add: domains.create({
    summary: "Add a domain, and see how to prove that you own it",
    about: "A domain can be scanned once it is verified. `domains verify` shows the ways to prove it again.",
    fields: {
      ...NEW_DOMAIN_FIELDS,
      businessUnit: BUSINESS_UNIT,
      newUnit: NEW_UNIT,
      tags: TAGS,
    },
    async show(call, answer) {
      await domains.showChanged(call, answer);
      if (answer.verified === true || answer.status === "verified") return;
      const verify = call.command("domains", "verify", String(call.values.domain));
      call.context.say.line(`Put one of the proofs in place, and then run: ${verify}`);
    },
    examples: ["pentestctl domains add pay.acme.example --type api"],
  }),

  verify: () => import("./verify.ts"),

  update: domains.update({
    summary: "Change a domain's context, business unit or tags",
    fields: { context: NEW_DOMAIN_FIELDS.context, ...LABEL_CHANGES },
    examples: ["pentestctl domains update shop.acme.example --context 'Cards are test cards'"],
  }),

  remove: domains.delete({
    verb: "remove",
    about:
      "It first names the schedules that test it. The platform does not say what becomes of those, or of its scans.",
    ...withItsSchedules("domain_ids"),
  }),
} satisfies Members;
