import { toCliError, usageError } from "../../../errors.ts";
import { readPassword, readTotpKey } from "../../../input/password.ts";
import { union } from "../../../input/sets.ts";
import { firstOf } from "../../../terminal/words.ts";
import { sendsMail, USER_FIELDS } from "../../assets/flags/test-users.ts";
import { testUsers } from "../../assets/resources/test-users.ts";
import type { Values } from "../file.ts";
import type { Job } from "../steps/job.ts";
import { domainKind } from "./assets.ts";
import { keyOf, keysOf, kindOf, PROSE } from "./declare.ts";
import { type Field, HIDDEN, mistakeIn, type Step, secretsOf, secretsSentBy } from "./kind.ts";
import { references } from "./references.ts";

/** Any other variable could be the token of something else, which a file from a clone would send to the platform. */
const VARIABLE = /^PENTEST_\w+$/;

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
        `${key} takes the name of a variable that starts with PENTEST_, without a $, and never ${secret} itself`,
      );
    },
    of: (record) => (record[`has_${field}`] ? HIDDEN : undefined),
    differs(step, { options: { sent, isCheck = false } }) {
      const { action, old, wanted } = step;
      // Another user name is another login, and so has secrets of its own.
      const isOtherLogin = (wanted.username ?? old.username) !== old.username;
      if (action === "replace" || !old[key] || isOtherLogin) return true;
      // A variable that is not set asks for no change.
      const given = secretsOf(step, step.record).find((one) => one.key === key);
      return !!given && !!sent && (isCheck || sent.isSet(given)) && sent.differs(given);
    },
    send: (variable, _, { context }) => ({
      [field]: clean(context.system.env[String(variable)] ?? "", `the variable ${variable}`),
    }),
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
  takesId: true,
  fields: {
    ...keysOf({ label }, { isRequired: "always" }),
    ...keysOf({ username }, { isRequired: "to create" }),
    password_env: SECRETS.password_env,
    ...keysOf({ loginUrl }, { nullMeans: "none", isUrl: true }),
    ...keysOf({ notes }, { ...PROSE, mayBeHidden: true }),
    mfa: keyOf(mfa),
    totp_secret_env: SECRETS.totp_secret_env,
    ...keysOf({ mfaEmail }, { nullMeans: "none" }),
    also_domains: {
      ...references(domainKind, "also_domains", "scope_domain_ids", "Other domains that this login works on"),
      mayBeHidden: true,
    },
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

  prepare: requireVariables,
});

/** A plan is often made where the secrets are not, such as for a pull request. */
function requireVariables(job: Job, steps: Step[]): void {
  const { env } = job.context.system;
  const needed = steps.flatMap((step) => secretsSentBy(step).map((secret) => ({ step, ...secret })));
  const unset = needed.filter(({ variable }) => env[variable] === undefined);
  for (const { step, variable } of unset) step.notes.push(`To apply this, ${variable} must be set.`);
  if (job.isDry) return;
  const [first] = unset;
  if (first) {
    const names = union(unset.map(({ variable }) => variable));
    const problem =
      names.length > 1
        ? `the variables ${firstOf(names, 20)} are not set`
        : `the variable ${names} is not set`;
    throw mistakeIn(first.step, problem, {
      key: first.key,
      fix: `set ${names.length > 1 ? "each" : "it"} to its test user's secret`,
    });
  }
  for (const { step, key, variable } of needed) {
    try {
      step.kind.fields[key]?.send?.(variable, step, job);
    } catch (error) {
      throw mistakeIn(step, toCliError(error).message, { key });
    }
  }
}
