import { toCliError, usageError } from "../../../errors.ts";
import { readPassword, readTotpKey } from "../../../input/password.ts";
import { textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";
import { sendsMail, USER_FIELDS } from "../../assets/flags/test-users.ts";
import { testUsers } from "../../assets/resources/test-users.ts";
import type { Values } from "../file.ts";
import type { Job } from "../steps/job.ts";
import { domainKind } from "./assets.ts";
import { keyOf, keysOf, kindOf, PROSE } from "./declare.ts";
import { type Field, mistakeIn, type Step } from "./kind.ts";
import { references } from "./references.ts";

/** Any other variable could be the token of something else, which a file from a clone would send to the platform. */
const VARIABLE = /^PENTEST_\w+$/;

/** Stands for a secret that the platform has. */
const HIDDEN = "(hidden)";

function fromVariable(field: string, secret: string, clean: typeof readPassword): Field {
  const key = `${field}_env`;
  return {
    help: `The environment variable that holds ${secret}; its name starts with PENTEST_`,
    field,
    type: "text",
    secret,
    pattern: VARIABLE,
    read(typed) {
      if (VARIABLE.test(typed)) return typed;
      throw usageError(
        `${key} takes the name of a variable that starts with PENTEST_, and never ${secret} itself`,
      );
    },
    of: (record) => (record[`has_${field}`] ? HIDDEN : undefined),
    differs(step, { options }) {
      const { action, old, wanted } = step;
      // Another user name is another login, and so has secrets of its own.
      const isOtherLogin = (wanted.username ?? old.username) !== old.username;
      return action === "replace" || !old[key] || isOtherLogin || !!options.isNewSecret?.(step, key);
    },
    send(variable, _, { context }) {
      const value = context.system.env[String(variable)];
      if (value === undefined) throw usageError(`the variable ${variable} is not set`, `set it to ${secret}`);
      return { [field]: clean(value, `the variable ${variable}`) };
    },
  };
}

const SECRETS = {
  password_env: fromVariable("password", "the password", readPassword),
  totp_secret_env: fromVariable("totp_secret", "the TOTP key", readTotpKey),
};

const { label, username, loginUrl, notes, mfa, mfaEmail } = USER_FIELDS;

export const testUserKind = kindOf(testUsers, {
  key: "test_users",
  parent: domainKind,
  parentField: "domain_id",
  fields: {
    ...keysOf({ label }, { isRequired: "always" }),
    ...keysOf({ username }, { isRequired: "to create" }),
    password_env: SECRETS.password_env,
    ...keysOf({ loginUrl }, { nullMeans: "none", isUrl: true }),
    ...keysOf({ notes }, PROSE),
    mfa: keyOf(mfa),
    totp_secret_env: SECRETS.totp_secret_env,
    ...keysOf({ mfaEmail }, { nullMeans: "none" }),
    also_domains: references(
      domainKind,
      "also_domains",
      "scope_domain_ids",
      "Other domains that this login works on",
    ),
  },
  implied: ({ totp_secret_env }) => ({ mfa: totp_secret_env && "totp" }),

  complete(step) {
    const { wanted, old } = step;
    if (wanted.mfa_email && wanted.mfa_email !== old.mfa_email && !sendsMail(wanted.mfa ?? old.mfa))
      throw mistakeIn(step, "mfa_email needs mfa: email_otp or mfa: magic_link", { key: "mfa_email" });
  },

  exported({ name, parent, old }, taken) {
    const start = `PENTEST_${parent?.name}_${name}`.toUpperCase().replace(/\W+/g, "_");
    const unused = (variable: string): string => (taken.has(variable) ? unused(`${variable}_2`) : variable);
    const values: Values = {};
    for (const [key, { field }] of Object.entries(SECRETS).filter(([key]) => old[key])) {
      values[key] = unused(field === "password" ? start : `${start}_TOTP`);
      taken.add(values[key]);
    }
    return values;
  },

  prepare(job, steps) {
    for (const step of steps.filter(({ entry }) => entry)) requireVariables(job, step);
    const isUnknown = (step: Step, key: string): boolean =>
      !!job.context.system.env[textOf(step.wanted[key])] &&
      job.isSentSecret(step, key) === undefined &&
      !step.changes.some((one) => one.key === key);
    const kept = steps.filter((step) => Object.keys(SECRETS).some((key) => isUnknown(step, key)));
    if (kept.length === 0) return;
    job.context.say.line(
      `Leaving alone the secrets of ${plural(kept.length, "test user")}, which were set from elsewhere and cannot be compared. \`test-users update\` changes one.`,
    );
  },
});

/** A plan is often made where the secrets are not, such as for a pull request. */
function requireVariables(job: Job, step: Step): void {
  for (const { key, new: variable } of step.changes.filter(({ key }) => key in SECRETS)) {
    try {
      step.kind.fields[key]?.send?.(String(variable), step, job);
    } catch (error) {
      const { message, details } = toCliError(error);
      if (!job.isDry) throw mistakeIn(step, message, { key, fix: details.fix });
      step.notes.push(`To apply this, ${variable} must be set.`);
    }
  }
}
