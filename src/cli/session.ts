import type { StoredAccount } from "../auth/accounts.ts";
import { accountIn } from "../auth/config.ts";
import { expiryState } from "../auth/expiry.ts";
import { accountName, type Identity, identify } from "../auth/identity.ts";
import { explainTokenLacks } from "../auth/missing-scopes.ts";
import { commandLine, loginCommand } from "../auth/printed-commands.ts";
import { explainRefusals, type RefusalOptions } from "../auth/refusals.ts";
import { usageError } from "../errors.ts";
import { Api, type ApiOptions, type Platform } from "../http/client.ts";
import { timeOf } from "../input/time.ts";
import { isLoopback } from "../input/url.ts";
import type { EndTurn } from "../storage/turns.ts";
import type { Env } from "../system.ts";
import { relativeTime } from "../terminal/words.ts";
import type { Context } from "./context.ts";
import { CALLER_KEYS, type Globals } from "./global-flags.ts";
import { flagName } from "./input.ts";
import type { Elevated } from "./loans.ts";
import { makesChanges, scopesFor } from "./needs.ts";
import type { ScopeKeeper } from "./scope-keeper.ts";

/** A signed-in way to the platform. */
export interface Session {
  api: Api;
  identity: Identity;
  /** A command to print, which reaches the same account. */
  command(...words: string[]): string;
  /** Says where a change is about to be made. */
  announce(): void;
  /** Keeps other runs on this machine from `doing` the same on this platform, until the turn or this run ends. */
  takeTurn(doing: string): Promise<EndTurn>;
  /** Set if the sign-in had scopes of an elevation when this run began. */
  elevated?: Elevated;
}

/** An API client with the user's settings and no credential. */
export function apiAt(context: Context, { baseUrl, tls }: Platform, more: Partial<ApiOptions> = {}): Api {
  const { transport, clock, signal, settings, progress } = context;
  requireReachable(context.system.env, baseUrl);
  const track = <T>(work: () => Promise<T>): Promise<T> =>
    progress.during(`Waiting for ${new URL(baseUrl).host}`, work);
  const isExempt = context.invocation.command.role === "signs in or out";
  return new Api({
    transport,
    clock,
    signal,
    track,
    baseUrl,
    tls,
    isExempt,
    concurrency: settings.concurrency,
    ...more,
  });
}

/** The shell of `sandbox run` reads the user's start-up files, which may export a real platform again. */
export function requireReachable(env: Env, baseUrl: string): void {
  if (!isReachable(env, baseUrl)) {
    const fix = "leave this shell, or keep its start-up files from setting PENTESTCTL_ variables";
    throw usageError(`this runs inside \`sandbox run\`, so nothing is sent to ${baseUrl}`, fix);
  }
}

const isReachable = (env: Env, baseUrl: string): boolean =>
  !env.PENTESTCTL_IN_SANDBOX || isLoopback(new URL(baseUrl));

function connectAhead({ transport, system, invocation }: Context, { baseUrl, tls }: Platform): void {
  const sendsRequests = invocation.command.effect !== "local";
  if (sendsRequests && isReachable(system.env, baseUrl))
    transport.connectAhead({ url: new URL(baseUrl), tls });
}

export function pinOf({ pin, headerPrefix }: Identity): ApiOptions["pin"] {
  if (pin && /[^!-~]/.test(pin)) throw usageError(`--workspace takes a workspace's id here, not "${pin}"`);
  return pin ? { header: `${headerPrefix}-Workspace`, id: pin } : undefined;
}

/** Settles who is calling, and sees to it that a sign-in has the scopes for this command. */
export async function connect(context: Context): Promise<Session> {
  const { invocation, globals, ask, say } = context;
  const identity = await identify(context.accounts, context.wanted, (to) => connectAhead(context, to));
  if (identity.stored) warnOfExpiry(context, identity.stored);
  const { keeper, ...session } = sessionFor(context, identity);
  if (!keeper) {
    if (globals.elevate)
      say.warn("--elevate does nothing for an API token, whose scopes are fixed when it is made");
    return session;
  }

  const elevated = identity.stored?.signIn.elevation && (await (await keeper()).loans.tidy());
  const { command, typed } = invocation;
  const needed = scopesFor(command, typed);
  const check = async (): Promise<void> => (await keeper()).check();
  if (needed.length === 0) return { ...session, elevated };
  if (globals.elevate || (ask.available && makesChanges(command, typed))) await check();
  else ask.beforeFirst = check;
  // Of a single scope the platform's own refusal says all, and it brings a hint.
  return {
    ...session,
    elevated,
    api: session.api.with({ beforeWrite: needed.length > 1 ? check : undefined }),
  };
}

/** For commands that only a browser sign-in can run. `why` completes "an API token…". */
export async function connectDevice(
  context: Context,
  why: string,
): Promise<Session & { stored: StoredAccount }> {
  const session = await connect(context);
  const { kind, stored, source } = session.identity;
  if (kind === "device" && stored) return { ...session, stored };
  throw usageError(
    `this run uses an API token from ${source}, and ${why}`,
    "use another token, or sign in from the browser",
  );
}

/** `keeper` is there for a browser sign-in. Most runs never need it, so it is loaded on first use. */
export function sessionFor(
  context: Context,
  identity: Identity,
): Session & { keeper?: () => Promise<ScopeKeeper> } {
  const { say, invocation } = context;
  const { kind, baseUrl, token, stored } = identity;
  const api = apiAt(context, identity, { token, pin: pinOf(identity) });
  let loaded: Promise<ScopeKeeper> | undefined;
  const keeper =
    kind === "device" && stored
      ? () =>
          (loaded ??= import("./scope-keeper.ts").then(
            ({ ScopeKeeper }) => new ScopeKeeper(context, api, identity, stored),
          ))
      : undefined;
  const onMissingScope: RefusalOptions["onMissingScope"] = keeper
    ? async (error, scope) => (await keeper()).onMissing(error, scope)
    : explainTokenLacks(api, identity, scopesFor(invocation.command, invocation.typed));
  const onRefusal = explainRefusals({
    api,
    identity,
    hiddenAccount: () => hiddenAccount(context),
    onMissingScope,
  });
  return {
    api: api.with({ onRefusal }),
    identity,
    keeper,
    command: (...words) => commandLine(stored, ...words, ...connectionFlags(context.globals)),
    takeTurn: (doing) => context.takeTurn(`${baseUrl} ${doing}`, doing),
    announce: () => say.line(whereabouts(identity), "muted"),
  };
}

/** A token does not tell its workspace, so its platform is named instead. */
function whereabouts({ stored, source, pin, baseUrl }: Identity): string {
  const known = stored?.signIn.workspace;
  const workspace = !pin || pin === known?.id ? (known?.name ?? known?.id) : pin;
  const who = stored ? `Account ${stored.name}` : source;
  return workspace ? `${who}, workspace ${workspace}` : `${who} at ${new URL(baseUrl).host}`;
}

/** Without these, a command that we print would go to the stored account instead, or lack its scopes. */
function connectionFlags(globals: Globals): string[] {
  const keys = CALLER_KEYS.filter((key) => key !== "account");
  const given = keys.flatMap((key) => (globals[key] ? [flagName(key), globals[key]] : []));
  return globals.elevate ? [...given, "--elevate"] : given;
}

/** The account that would be used if no token were given for this run. */
export function hiddenAccount({ accounts, wanted }: Context): string | undefined {
  try {
    const config = accounts.config.read();
    const name = accountName(wanted, config);
    return wanted.token && accountIn(config, name)?.sign_in ? name : undefined;
  } catch {
    // A token works without a config, so a damaged one is not this run's problem.
    return undefined;
  }
}

function warnOfExpiry({ system, clock, say }: Context, stored: StoredAccount): void {
  const { expires_at } = stored.signIn;
  if (!system.stderr.isTTY || expiryState(expires_at, clock.now()) !== "expiring") return;
  const expiry = timeOf(expires_at) ?? 0;
  say.warn(
    `this sign-in expires ${relativeTime(expiry, clock.now())}; renew it with: ${loginCommand(stored)}`,
  );
}
