import { basename, resolve } from "node:path";
import type { Operation } from "../../api/operations.ts";
import type { Scan } from "../../api/scans.ts";
import type { Command } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import type { Flag } from "../../cli/input.ts";
import { MATCHES } from "../../config/keys.ts";
import type { Setting } from "../../config/preferences.ts";
import { type Limits, parseLimits } from "../../config/sla.ts";
import type { Api } from "../../http/client.ts";
import { FindingCache } from "./cache.ts";
import type { Rules } from "./model.ts";
import { Reader, type ReaderOptions } from "./reader.ts";

/** All that the model may read. */
export const MODEL_OPERATIONS: Operation[] = [
  "findings.list",
  "findings.get",
  "findings.history",
  "scans.list",
  "scans.get",
  "domains.list",
  "repositories.list",
];

/** What a command declares that works out vulnerabilities. It can do without the spare scopes on some workspaces. */
export const READS_VULNERABILITIES = {
  scopes: ["vulnerabilities:read", "scans:read", "dependencies:read"],
  spareScopes: ["scans:read", "dependencies:read"],
  operations: MODEL_OPERATIONS,
} satisfies Partial<Command>;

export const matchFlag = flag.choice(
  "match",
  "With loose, a decision or a baseline also covers a finding that has a new title; by default as in `config`, or exact",
  MATCHES,
);

export const RULE_FLAGS = {
  match: matchFlag,
  noSkipRepeats: flag.toggle("Go by each scan's finding, and not by vulnerability", {
    conflicts: ["skipRepeats"],
  }),
  skipRepeats: flag.toggle("Go by vulnerability, as by default"),
  noCarryTriage: flag.toggle("Let a decision cover only the finding that it was made on", {
    conflicts: ["carryTriage"],
  }),
  carryTriage: flag.toggle("Let a decision cover the same flaw in other scans, as by default"),
};

/** `compared` is set if the command compares findings whatever the flags say: to an earlier scan, or `true`. */
export function rulesOf(
  { preferences, invocation, system }: Context,
  input: Partial<flag.Parsed<typeof RULE_FLAGS>>,
  compared: Scan | boolean = false,
): Rules {
  const { source } = invocation.input;
  const folder = typeof source === "string" ? resolve(system.cwd(), source) : preferences.project.home;
  return {
    match: input.match ?? preferences.get("match")?.value ?? "exact",
    skipRepeats: !input.noSkipRepeats,
    carryTriage: !input.noCarryTriage,
    comparesAnyway: !!compared,
    comparedScan: typeof compared === "object" ? compared.id : undefined,
    folderNames: folder ? [basename(folder)] : [],
  };
}

export function slaFlags(help: string): { sla: Flag<Limits | undefined>; noSla: Flag<boolean> } {
  return {
    sla: flag.several(
      "limits",
      `${help}, such as critical=7d,high=30d; by default as in \`config\`. A limit also holds for each higher severity that has none`,
      (typed, name) => (typed.length > 0 ? parseLimits(typed, name) : undefined),
    ),
    noSla: flag.toggle("Ignore the limits in `config`", { conflicts: ["sla"] }),
  };
}

export type SlaInput = flag.Parsed<ReturnType<typeof slaFlags>>;

/** The stored limits, unless a flag takes their place. */
export const storedSla = ({ preferences }: Context, { sla, noSla }: SlaInput): Setting<"sla"> | undefined =>
  sla || noSla ? undefined : preferences.get("sla");

export function limitsOf(context: Context, input: SlaInput): Limits | undefined {
  const stored = storedSla(context, input);
  return stored ? parseLimits([stored.value], "sla") : input.sla;
}

/** For every command but the gates and baselines, which trust nothing that is stored on this machine. */
export function cachedReader({ settings }: Context, api: Api, options: ReaderOptions = {}): Reader {
  return new Reader(api, { ...options, cache: new FindingCache(settings.configFolder, api.options.baseUrl) });
}
