import { parseAccountName, parseHeaderPrefix } from "../auth/config.ts";
import type { Wanted } from "../auth/identity.ts";
import { configFolder } from "../config/folder.ts";
import { Preferences, type Setting } from "../config/preferences.ts";
import { usageError } from "../errors.ts";
import type { TlsFiles } from "../http/tls.ts";
import { parseBaseUrl } from "../input/address.ts";
import { nearest } from "../input/near-match.ts";
import { expandHome } from "../input/path.ts";
import { cleanToken, secretLimit } from "../input/secret.ts";
import { type InputLimit, unwrapPasted } from "../input/text.ts";
import type { Env, System } from "../system.ts";
import type { Format } from "../terminal/formats.ts";
import { GLOBAL_FLAGS, type Globals, TLS_KEYS } from "./global-flags.ts";
import { flagName, kebabCase, type Typed } from "./input.ts";

export interface Settings {
  configFolder: string;
  format?: Format;
  columns?: string[];
  timeoutMs: number;
  /** For writes and downloads. */
  longTimeoutMs: number;
  concurrency: number;
  /** As flags and variables give them. */
  tls: TlsFiles;
  debug: boolean;
  isCi: boolean;
  mayAsk: boolean;
  colour: boolean;
}

const isOn = (value = ""): boolean => !/^(|0|false|no|off)$/i.test(value);

/** The value of the variable that stands in for a flag. Docker and some other readers of env files leave quotes on. */
function variableFor(key: keyof Globals, env: Env): string | undefined {
  return unwrapPasted(env[GLOBAL_FLAGS[key].variable ?? ""] ?? "") || undefined;
}

/** The platform opens a pull request, or makes a report, before it answers. */
const LONG_TIMEOUT_S = 120;

/** Without one of these a write would be made, so a mistyped name must not be passed over. */
const GUARDS = ["PENTESTCTL_READ_ONLY", "PENTESTCTL_WORKSPACE"];

export function readSettings(flags: Globals, typed: Typed, env: Env): Settings {
  for (const name of Object.keys(env).filter((one) => /^pentestctl_/i.test(one) && env[one])) {
    const meant = nearest(name, GUARDS, 0.15);
    if (meant && !env[meant]) throw usageError(`the variable ${name} is unknown; did you mean ${meant}?`);
  }
  const format = flags.format ?? (flags.json || flags.jq ? "json" : undefined);
  if (flags.json && format !== "json") throw usageError(`--json and --format ${format} do not go together`);
  if (flags.jq && format !== "json" && format !== "ndjson") {
    throw usageError(`--jq filters JSON, not ${format}`);
  }
  if (flags.bom && format !== "csv") throw usageError("--bom goes only with --format csv");
  const columns = flags.columns.flatMap((names) => names.split(",")).map(unwrapPasted);
  if (columns.includes("")) throw usageError("--columns has an empty value");
  if (columns.length > 0 && (format === "json" || format === "ndjson")) {
    throw usageError("--columns is for a table, TSV, CSV or Markdown; pick the fields of JSON with --jq");
  }
  const isCi = isOn(variableFor("noInput", env));
  return {
    configFolder: configFolder(env),
    format,
    columns: columns.length > 0 ? columns : undefined,
    timeoutMs: Math.round(flags.timeout * 1000),
    longTimeoutMs: Math.round((typed.timeout ? flags.timeout : LONG_TIMEOUT_S) * 1000),
    concurrency: flags.concurrency,
    tls: readTlsFiles(flags, env),
    debug: flags.debug || isOn(variableFor("debug", env)),
    isCi,
    mayAsk: !flags.noInput && !isCi,
    colour: !flags.noColor && !variableFor("noColor", env) && env.TERM !== "dumb",
  };
}

function readTlsFiles(flags: Globals, env: Env): TlsFiles {
  const given = TLS_KEYS.map((key) => {
    const path = flags[key] ?? variableFor(key, env);
    // An error that named this "path" would print a private key.
    if (path && /-----BEGIN|[\r\n]|[\w+/]{256}/.test(path)) {
      const name = flags[key] ? flagName(key) : GLOBAL_FLAGS[key].variable;
      throw usageError(`${name} takes the path of a file, and was given what looks like its content`);
    }
    return [key, path && expandHome(path, env)];
  });
  return Object.fromEntries(given);
}

/** What flags and variables say of the keys that a file can set too, and what the files say. */
export function loadPreferences(
  flags: Globals,
  { env, cwd }: System,
  governed?: string,
): Promise<Preferences> {
  const given = (["readOnly", "account", "workspace"] as const).flatMap((name) => {
    const [key, variable] = [kebabCase(name), variableFor(name, env)];
    const value = name === "readOnly" ? isOn(variable) : variable;
    return [
      ...(flags[name] ? [{ key, value: flags[name], source: "flag", from: flagName(name) }] : []),
      ...(variable ? [{ key, value, source: "variable", from: GLOBAL_FLAGS[name].variable }] : []),
    ] as Setting[];
  });
  return Preferences.load(given, cwd, configFolder(env), governed);
}

/** Adds what a project says of who is calling. Its account would choose the platform that a given token goes to. */
export function inProject(wanted: Wanted, preferences: Preferences): Wanted {
  const [account, workspace] = (["account", "workspace"] as const).map((key) => {
    const setting = preferences.get(key);
    return setting?.source === "project" ? setting : undefined;
  });
  return {
    ...wanted,
    ...(account && !wanted.token && { account: account.value, accountFrom: account.from }),
    ...(workspace && { workspace: workspace.value, workspaceFrom: workspace.from }),
  };
}

/** Who the user wants to be. A flag beats a variable, and an empty variable counts as unset. */
export function readWanted(
  flags: Globals,
  env: Env,
  read: (path: string, limit: InputLimit) => Promise<Buffer>,
): Wanted {
  const given = (key: "baseUrl" | "workspace" | "headerPrefix"): string | undefined =>
    flags[key] ?? variableFor(key, env);
  const parsed = (value: string | undefined, parse: (typed: string) => string): string | undefined =>
    value && parse(value);

  const fromFlags = flags.account !== undefined || flags.tokenFile !== undefined;
  const [account, token] = fromFlags
    ? [flags.account, flags.tokenFile]
    : [variableFor("account", env), env.PENTESTCTL_TOKEN?.trim()];
  if (account && token) {
    const both = fromFlags ? "--account and --token-file" : "PENTESTCTL_ACCOUNT and PENTESTCTL_TOKEN";
    throw usageError(`${both} each name a credential; give only one`);
  }
  const source = fromFlags ? `--token-file ${token}` : "PENTESTCTL_TOKEN";
  const what = `the token from ${source}`;
  const workspace = given("workspace");
  return {
    account: parsed(account, parseAccountName),
    token: token
      ? {
          source,
          read: async () => cleanToken(fromFlags ? await read(token, secretLimit("the token")) : token, what),
        }
      : undefined,
    baseUrl: parsed(given("baseUrl"), parseBaseUrl),
    headerPrefix: parsed(given("headerPrefix"), parseHeaderPrefix),
    workspace,
    tls: readTlsFiles(flags, env),
    tokenIsBlank: env.PENTESTCTL_TOKEN?.trim() === "",
  };
}
