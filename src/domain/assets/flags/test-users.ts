import * as flag from "../../../cli/flags.ts";
import { type FieldFlags, secretField, sentAs, unsent } from "../../../cli/resource/fields.ts";
import type { Call } from "../../../cli/resource/request.ts";
import { recordsFlag } from "../../../cli/steps/choosing.ts";
import { usageError } from "../../../errors.ts";
import { parseEndpoint } from "../../../input/address.ts";
import { readPassword, readTotpKey } from "../../../input/password.ts";
import { domains } from "../resources/domains.ts";

export const USER_FIELDS = {
  label: flag.text("label", "What to call this test user, such as Admin", { alias: "name" }),
  username: flag.text("name", "The user name or e-mail address to sign in with"),
  secretFile: secretField("password", "the password", readPassword),
  loginUrl: flag.single("url", "The URL of the login page", parseEndpoint),
  notes: flag.text("text", "What the agents should know about this test user", { alias: "context" }),
  alsoDomain: sentAs(
    "scope_domain_ids",
    recordsFlag(domains.catalog, "Another domain that this login works on, by id or name"),
  ),
  ...flag.section("Second factor (MFA)", {
    mfa: sentAs(
      "mfa_method",
      flag.choice("method", "The type of second factor", ["none", "totp", "email_otp", "magic_link"]),
    ),
    totpSecretFile: secretField("totp_secret", "the TOTP key", readTotpKey),
    mfaEmail: flag.id("address", "The inbox that gets the sign-in codes, from `test-users new-inbox`"),
  }),
};

export const NEW_USER_FIELDS: FieldFlags = {
  ...USER_FIELDS,
  label: flag.asked(flag.argument(USER_FIELDS.label)),
  username: flag.asked(USER_FIELDS.username),
  secretFile: flag.asked({ ...USER_FIELDS.secretFile, unless: ["noPassword"] }),
  noPassword: unsent(flag.toggle("The test user signs in without a password", { conflicts: ["secretFile"] })),
};

export const sendsMail = (method: unknown): boolean => method === "email_otp" || method === "magic_link";

/** A key or an inbox without its method would be stored and never used. */
export function completeSecondFactor({ values, record }: Call): void {
  if (values.mfa_email && !sendsMail(values.mfa_method ?? record?.mfa_method)) {
    throw usageError("--mfa-email needs --mfa email_otp or --mfa magic_link");
  }
  if (values.totp_secret) values.mfa_method ??= "totp";
}
