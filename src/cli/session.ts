import type { StoredAccount } from "../auth/accounts.ts";
import { accountIn } from "../auth/config.ts";
import { expiryState } from "../auth/expiry.ts";
import { accountName, type Identity, identify } from "../auth/identity.ts";
import { commandLine, loginCommand } from "../auth/printed-commands.ts";
import { explainRefusals } from "../auth/refusals.ts";
import { usageError } from "../errors.ts";
import { Api, type ApiOptions } from "../http/client.ts";
import { timeOf } from "../input/time.ts";
import { isLoopback } from "../input/url.ts";
import type { EndTurn } from "../storage/turns.ts";
import type { Env } from "../system.ts";
import { relativeTime } from "../terminal/words.ts";
import type { Context } from "./context.ts";
import { CALLER_KEYS, type Globals } from "./global-flags.ts";
import { flagName } from "./input.ts";
import { scopesFor } from "./needs.ts";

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
}

/** An API client with the user's settings and no credential. */
export function apiAt(context: Context, baseUrl: string, more: Partial<ApiOptions> = {}): Api {
  const { transport, clock, signal, settings, progress } = context;
  requireReachable(context.system.env, baseUrl);
  const track = <T>(work: () => Promise<T>): Promise<T> =>
    progress.during(`Waiting for ${new URL(baseUrl).host}`, work);
  return new Api({ transport, clock, signal, track, baseUrl, concurrency: settings.concurrency, ...more });
}

/** The shell of `sandbox run` reads the user's start-up files, which may export a real platform again. */
export function requireReachable(env: Env, baseUrl: string): void {
  if (env.PENTESTCTL_IN_SANDBOX && !isLoopback(new URL(baseUrl))) {
    const fix = "leave this shell, or keep its start-up files from setting PENTESTCTL_ variables";
    throw usageError(`this runs inside \`sandbox run\`, so nothing is sent to ${baseUrl}`, fix);
  }
}

export function pinOf({ pin, headerPrefix }: Identity): ApiOptions["pin"] {
  if (pin && /[^!-~]/.test(pin)) throw usageError(`--workspace takes a workspace's id here, not "${pin}"`);
  return pin ? { header: `${headerPrefix}-Workspace`, id: pin } : undefined;
}

export async function connect(context: Context): Promise<Session> {
  const identity = await identify(context.accounts, context.wanted);
  if (identity.stored) warnOfExpiry(context, identity.stored);
  return sessionFor(context, identity);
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

export function sessionFor(context: Context, identity: Identity): Session {
  const { ask, say, invocation } = context;
  const { baseUrl, token, stored } = identity;
  const api = apiAt(context, baseUrl, { token, pin: pinOf(identity) });
  const offer = (scope: string): Promise<boolean> =>
    ask.confirm(`This sign-in lacks the scope ${scope}. Add it and go on?`);
  const onRefusal = explainRefusals({
    api,
    identity,
    needed: scopesFor(invocation.command, invocation.typed),
    hiddenAccount: () => hiddenAccount(context),
    offer: ask.available ? offer : undefined,
  });
  return {
    api: api.with({ onRefusal }),
    identity,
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

/** Without these, a command that we print would go to the stored account instead. */
function connectionFlags(globals: Globals): string[] {
  const keys = CALLER_KEYS.filter((key) => key !== "account");
  return keys.flatMap((key) => (globals[key] ? [flagName(key), globals[key]] : []));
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
