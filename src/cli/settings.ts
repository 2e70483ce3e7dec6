import { parseAccountName, parseHeaderPrefix } from "../auth/config.ts";
import type { Wanted } from "../auth/identity.ts";
import { usageError } from "../errors.ts";
import { parseBaseUrl } from "../input/address.ts";
import { cleanToken, secretLimit } from "../input/secret.ts";
import { type InputLimit, unwrapPasted } from "../input/text.ts";
import { configFolder } from "../storage/config-folder.ts";
import type { Env } from "../system.ts";
import type { Format } from "../terminal/formats.ts";
import type { Globals } from "./global-flags.ts";

export interface Settings {
  configFolder: string;
  format?: Format;
  timeoutMs: number;
  concurrency: number;
  debug: boolean;
  isCi: boolean;
  mayAsk: boolean;
  colour: boolean;
}

const isOn = (value = ""): boolean => !/^(|0|false|no|off)$/i.test(unwrapPasted(value));

export function readSettings(flags: Globals, env: Env): Settings {
  const format = flags.format ?? (flags.json || flags.jq ? "json" : undefined);
  if (flags.json && format !== "json") throw usageError(`--json and --format ${format} do not go together`);
  if (flags.jq && format !== "json" && format !== "ndjson") {
    throw usageError(`--jq filters JSON, not ${format}`);
  }
  if (flags.bom && format !== "csv") throw usageError("--bom goes only with --format csv");
  return {
    configFolder: configFolder(env),
    format,
    timeoutMs: Math.round(flags.timeout * 1000),
    concurrency: flags.concurrency,
    debug: flags.debug || isOn(env.PENTESTCTL_DEBUG),
    isCi: isOn(env.CI),
    mayAsk: !flags.noInput && !isOn(env.CI),
    colour: !flags.noColor && !env.NO_COLOR && env.TERM !== "dumb",
  };
}

/** Who the user wants to be. A flag beats a variable, and an empty variable counts as unset. */
export function readWanted(
  flags: Globals,
  env: Env,
  read: (path: string, limit: InputLimit) => Promise<Buffer>,
): Wanted {
  // Docker and some other readers of env files leave the quotes on.
  const variable = (name: string): string | undefined =>
    unwrapPasted(env[`PENTESTCTL_${name}`] ?? "") || undefined;
  const parsed = (value: string | undefined, parse: (typed: string) => string): string | undefined =>
    value && parse(value);

  const fromFlags = flags.account !== undefined || flags.tokenFile !== undefined;
  const [account, token] = fromFlags
    ? [flags.account, flags.tokenFile]
    : [variable("ACCOUNT"), env.PENTESTCTL_TOKEN?.trim()];
  if (account && token) {
    const both = fromFlags ? "--account and --token-file" : "PENTESTCTL_ACCOUNT and PENTESTCTL_TOKEN";
    throw usageError(`${both} each name a credential; give only one`);
  }
  const source = fromFlags ? `--token-file ${token}` : "PENTESTCTL_TOKEN";
  const what = `the token from ${source}`;
  const workspace = flags.workspace ?? variable("WORKSPACE");
  return {
    account: parsed(account, parseAccountName),
    token: token
      ? {
          source,
          read: async () => cleanToken(fromFlags ? await read(token, secretLimit("the token")) : token, what),
        }
      : undefined,
    baseUrl: parsed(flags.baseUrl ?? variable("BASE_URL"), parseBaseUrl),
    headerPrefix: parsed(flags.headerPrefix ?? variable("HEADER_PREFIX"), parseHeaderPrefix),
    workspace,
    tokenIsBlank: env.PENTESTCTL_TOKEN?.trim() === "",
  };
}
