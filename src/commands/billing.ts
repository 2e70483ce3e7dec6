import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import type { Flag } from "../cli/input.ts";
import { onOrOff, sentAs } from "../cli/resource/fields.ts";
import { linking } from "../cli/resource/links.ts";
import { showing } from "../cli/resource/reads.ts";
import type { Call } from "../cli/resource/request.ts";
import { settings } from "../cli/resource/settings.ts";
import { usageError } from "../errors.ts";
import { Anything, unwrap } from "../http/response.ts";
import { parseEndpoint } from "../input/address.ts";

const credits = (help: string): Flag<number | undefined> => flag.integer(help, 1, 1e7);

/** The request replaces the settings, so those that were not given are sent as they are now. */
async function keepTheRest({ api, request, values }: Call): Promise<void> {
  const now = unwrap(await api.get(request, Anything), "settings");
  for (const name of ["enabled", "topup_credits", "chat_cap_credits"])
    values[name] ??= now[name] ?? undefined;
  if (values.enabled === undefined || values.topup_credits === undefined) {
    throw usageError("the platform does not tell what is set now, so give both --enabled and --credits");
  }
}

export default {
  credits: showing({
    summary: "Show how many credits are left",
    operation: "billing.credits",
    requires: ["hosted"],
    title: "Credits",
    examples: ["pentestctl billing credits"],
  }),

  limit: showing({
    summary: "Show the limit on scans, and how much of it is used",
    about: "Periods are in UTC, and weeks start on Monday. Failed scans and retests do not count.",
    operation: "billing.scanLimit",
    requires: ["hosted"],
    title: "Limit on scans",
    examples: ["pentestctl billing limit"],
  }),

  checkout: linking("checkout_url", {
    summary: "Get a link to pay for a plan or for credits",
    effect: "spend",
    operation: "billing.checkout",
    requires: ["hosted", "admin"],
    fields: {
      product: flag.asked(
        flag.argument(
          flag.id(
            "product",
            "What to buy: VENDOR_cloud, VENDOR_startup or VENDOR_top_up, with the vendor's name for VENDOR",
          ),
        ),
      ),
      successUrl: flag.single("url", "Where the browser goes after the payment", parseEndpoint),
    },
    question: ({ values }) => `Start a checkout for ${values.product}? You pay in the browser.`,
    done: () => "Finish the payment at this link",
    examples: ["pentestctl billing checkout vendor_top_up --yes"],
  }),

  portal: linking("portal_url", {
    summary: "Get a link to your invoices and payment methods",
    operation: "billing.portal",
    requires: ["hosted", "admin"],
    done: () => "The billing portal is at this link",
    examples: ["pentestctl billing portal"],
  }),

  "auto-topup": settings({
    summary: "Show or change the automatic purchase of credits",
    about: "While it is on, your card is charged without a confirmation whenever credits run low.",
    noun: "settings of automatic top-ups",
    effect: "spend",
    routes: "autoTopup",
    requires: ["hosted", "admin", "unrestricted"],
    fields: {
      enabled: onOrOff("enabled", "Whether credits are bought when they run low"),
      credits: sentAs("topup_credits", credits("How many credits to buy each time")),
      monthlyCap: sentAs("monthly_cap_credits", credits("The most credits to buy in a month")),
      noMonthlyCap: sentAs(
        "monthly_cap_credits",
        flag.toggle("Remove the monthly cap", { conflicts: ["monthlyCap"] }),
        () => null,
      ),
      chatCap: sentAs("chat_cap_credits", credits("The most credits to buy for one chat")),
    },
    before: keepTheRest,
    question: ({ values: { enabled, topup_credits: each, monthly_cap_credits: cap } }) =>
      enabled
        ? `Let the platform charge the card for ${each} credits at a time${cap === null ? ", without a monthly cap" : ""}?`
        : "Save these settings, with automatic top-ups off?",
    examples: [
      "pentestctl billing auto-topup",
      "pentestctl billing auto-topup --enabled on --credits 100 --monthly-cap 500 --yes",
    ],
  }),
} satisfies Members;
