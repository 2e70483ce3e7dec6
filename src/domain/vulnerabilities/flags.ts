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

/** Every request that working out vulnerabilities may make. */
export const MODEL_OPERATIONS: Operation[] = [
  "findings.list",
  "findings.get",
  "findings.history",
  "scans.list",
  "scans.get",
  "domains.list",
  "repositories.list",
];

/** For the declaration of a command that works out vulnerabilities. Not every workspace needs the spare scopes. */
export const READS_VULNERABILITIES = {
  scopes: ["vulnerabilities:read", "scans:read", "dependencies:read"],
  spareScopes: ["scans:read", "dependencies:read"],
  operations: MODEL_OPERATIONS,
} satisfies Partial<Command>;

export const matchFlag = flag.choice(
  "match",
  'How findings are matched across scans. With loose, a decision or a baseline also covers a finding whose title has changed. The default is the stored "match" setting, or else exact',
  MATCHES,
);

export const RULE_FLAGS = {
  match: matchFlag,
  noSkipRepeats: flag.toggle("Treat each scan's finding separately", { conflicts: ["skipRepeats"] }),
  skipRepeats: flag.toggle("Treat all findings of one flaw as one vulnerability. This is the default"),
  noCarryTriage: flag.toggle("Apply a decision only to its own finding", { conflicts: ["carryTriage"] }),
  carryTriage: flag.toggle("Apply a decision to the same flaw in other scans too. This is the default"),
};

/** With `compared`, findings are matched whatever the flags say. It is the earlier scan, or else `true`. */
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
      `${help}, such as critical=7d,high=30d. A limit also applies to higher severities that have none. The default is the stored "sla" setting`,
      (typed, name) => (typed.length > 0 ? parseLimits(typed, name) : undefined),
    ),
    noSla: flag.toggle('Ignore the stored "sla" setting', { conflicts: ["sla"] }),
  };
}

export type SlaInput = flag.Parsed<ReturnType<typeof slaFlags>>;

/** The setting sla, unless a flag overrides it. */
export const storedSla = ({ preferences }: Context, { sla, noSla }: SlaInput): Setting<"sla"> | undefined =>
  sla || noSla ? undefined : preferences.get("sla");

export function limitsOf(context: Context, input: SlaInput): Limits | undefined {
  const stored = storedSla(context, input);
  return stored ? parseLimits([stored.value], "sla") : input.sla;
}

/** Not for gates and baselines, which must not trust a cache on this machine. */
export function cachedReader({ settings }: Context, api: Api, options: ReaderOptions = {}): Reader {
  return new Reader(api, { ...options, cache: new FindingCache(settings.configFolder, api.options.baseUrl) });
}
