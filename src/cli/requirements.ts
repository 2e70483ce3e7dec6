import type { CliError } from "../errors.ts";

/** What a command may need besides scopes, and the status with which the platform refuses it otherwise. */
const REQUIREMENTS = {
  pro: [403, "the Pro or Enterprise plan"],
  enterprise: [403, "the Enterprise plan"],
  reports: [403, "the Enterprise plan, or for the one technical PDF of a workspace, Pro"],
  admin: [403, "an admin"],
  "admin to change": [403, "an admin, for a change"],
  personal: [403, "a browser sign-in or a personal token"],
  unrestricted: [403, "a token that is not limited to some assets"],
  hosted: [404, "the hosted platform, and not a self-hosted install"],
  "self-hosted": [404, "a self-hosted install"],
  "own model keys": [404, "a self-hosted install, or a workspace with its own model keys"],
} as const;

export type Requirement = keyof typeof REQUIREMENTS;

export const describeRequirements = (all: readonly Requirement[] = []): string[] =>
  all.map((name) => REQUIREMENTS[name][1]);

/** Adds to the platform's refusal what may be behind it. Its own words stay, since it may have another reason. */
export function withRequirements(error: CliError, path: string, all: readonly Requirement[] = []): CliError {
  const { status, isMisrouted, fix } = error.details;
  const unmet = describeRequirements(all.filter((name) => REQUIREMENTS[name][0] === status));
  if (unmet.length === 0 || error.code === "insufficient_scope") return error;
  return error.with({
    message: `${error.message.replace(/\.$/, "")}. \`${path}\` needs ${unmet.join(", and ")}`,
    // An install that lacks the area answers as a wrong address would.
    fix: isMisrouted ? undefined : fix,
  });
}
