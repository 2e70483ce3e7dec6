import type { Scope } from "./scopes.ts";

export interface ScopeNeeds {
  always: Scope[];
  sometimes?: Conditional[];
}

/** A scope that only some uses need: those with one of `flags`, where flags can tell. */
interface Conditional {
  scope: Scope;
  when: string;
  flags?: string[];
}

const dependencies: Conditional = {
  scope: "dependencies:read",
  when: "with --finding-type dependency",
  flags: ["--finding-type dependency"],
};
const selectors = [
  "--all",
  "--scan",
  "--severity",
  "--min-severity",
  "--status",
  "--search",
  "--finding-type",
  "--from",
  "--to",
  "--domain-id",
  "--repository-id",
];

const gate: Conditional[] = [
  { scope: "vulnerabilities:read", when: "with --fail-on", flags: ["--fail-on"] },
  { scope: "dependencies:read", when: "with --include-dependencies", flags: ["--include-dependencies"] },
];

/** The scopes of every command that needs any. Help, the docs and `scopes needed` all read this table. */
export const COMMAND_SCOPES: Record<string, ScopeNeeds> = {
  "tickets preview": {
    always: ["integrations:read"],
    sometimes: [
      { scope: "vulnerabilities:read", when: "for filters, --all and display numbers", flags: selectors },
      dependencies,
    ],
  },
  "tickets push": {
    always: ["vulnerabilities:read", "vulnerabilities:write", "integrations:read"],
    sometimes: [dependencies],
  },
  "scans list": { always: ["scans:read"] },
  "scans get": { always: ["scans:read"] },
  "scans sarif": { always: ["scans:read"] },
  "scans cancel": { always: ["scans:write"] },
  "scans wait": { always: ["scans:read"], sometimes: gate },
  "scans start": {
    always: ["scans:write"],
    sometimes: [
      { scope: "assets:read", when: "for assets given by name", flags: ["--domain", "--repo"] },
      { scope: "scans:read", when: "when it waits", flags: ["--wait", "--fail-on", "--max-wait"] },
      ...gate,
    ],
  },
  "assets list": { always: ["assets:read"] },
  "assets update": { always: ["assets:read", "assets:write"] },
  "vulns update": {
    always: ["vulnerabilities:write"],
    sometimes: [{ scope: "vulnerabilities:read", when: "for display numbers" }],
  },
  "vulns list": { always: ["vulnerabilities:read"], sometimes: [dependencies] },
  "vulns get": { always: ["vulnerabilities:read"] },
  "tokens list": { always: ["tokens:write"] },
  "tokens create": { always: ["tokens:write"] },
  "tokens revoke": { always: ["tokens:write"] },
  "webhooks list": { always: ["webhooks:read"] },
  "webhooks get": { always: ["webhooks:read"] },
  "webhooks deliveries": { always: ["webhooks:read"] },
  "webhooks create": { always: ["webhooks:write"] },
  "webhooks update": { always: ["webhooks:write"] },
  "webhooks rotate": { always: ["webhooks:write"] },
  "webhooks delete": { always: ["webhooks:write"] },
  "webhooks resend": {
    always: ["webhooks:write"],
    sometimes: [{ scope: "webhooks:read", when: "with --failed", flags: ["--failed"] }],
  },
  "webhooks test": {
    always: ["webhooks:write"],
    sometimes: [{ scope: "webhooks:read", when: "with --wait", flags: ["--wait"] }],
  },
};

/** The least that a command needs when these words are on its command line. */
export function scopesNeeded(path: string, words: readonly string[]): Scope[] {
  const line = ` ${words.join(" ").toLowerCase().replaceAll("=", " ")} `;
  const { always = [], sometimes = [] } = COMMAND_SCOPES[path] ?? {};
  const used = sometimes.filter((need) => need.flags?.some((flag) => line.includes(` ${flag} `)));
  return [...always, ...used.map(({ scope }) => scope)];
}

/** A command's needs as lines of help. */
export function describeNeeds(path: string): string[] {
  if (path === "api") return ["whatever the route needs"];
  const { always = [], sometimes = [] } = COMMAND_SCOPES[path] ?? {};
  return [always.join(", ") || "none", ...sometimes.map(({ scope, when }) => `${scope} ${when}`)];
}
