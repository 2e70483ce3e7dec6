import type { StoredAccount } from "../auth/accounts.ts";
import { scopesNeeded } from "../auth/command-scopes.ts";
import { accountIn } from "../auth/config.ts";
import { expiryState } from "../auth/expiry.ts";
import { accountName, type Identity, identify } from "../auth/identity.ts";
import { commandLine, loginCommand } from "../auth/printed-commands.ts";
import { explainRefusals } from "../auth/refusals.ts";
import { usageError } from "../errors.ts";
import { Api, type ApiOptions } from "../http/client.ts";
import { timeOf } from "../input/time.ts";
import { isLoopback } from "../input/url.ts";
import { nameAndId } from "../terminal/view.ts";
import { relativeTime } from "../terminal/words.ts";
import type { Context } from "./context.ts";
import { flagName } from "./flags.ts";
import type { Globals } from "./global-flags.ts";

/** A signed-in way to the platform. */
export interface Session {
  api: Api;
  identity: Identity;
  /** A command to print, which reaches the same account. */
  command(...words: string[]): string;
  /** Says where a change is about to be made. */
  announce(): void;
  /** Keeps other runs on this machine from `doing` the same on this platform, until this run ends. */
  takeTurn(doing: string): Promise<void>;
}

/** An API client with the user's settings and no credential. */
export function apiAt(context: Context, baseUrl: string, more: Partial<ApiOptions> = {}): Api {
  const { transport, clock, signal, settings, progress } = context;
  // The shell of `sandbox run` reads the user's start-up files, which may export a real platform again.
  if (context.system.env.PENTESTCTL_IN_SANDBOX && !isLoopback(new URL(baseUrl))) {
    const fix = "leave this shell, or keep its start-up files from setting PENTESTCTL_ variables";
    throw usageError(`this runs inside \`sandbox run\`, so nothing is sent to ${baseUrl}`, fix);
  }
  const track = <T>(work: () => Promise<T>): Promise<T> =>
    progress.during(`Waiting for ${new URL(baseUrl).host}`, work);
  return new Api({ transport, clock, signal, track, baseUrl, concurrency: settings.concurrency, ...more });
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
  const { baseUrl, token, pin, headerPrefix, stored, source } = identity;
  if (pin && /[^!-~]/.test(pin)) throw usageError(`--workspace takes a workspace's id here, not "${pin}"`);
  const api = apiAt(context, baseUrl, {
    token,
    pin: pin ? { header: `${headerPrefix}-Workspace`, id: pin } : undefined,
  });
  const offer = (scope: string): Promise<boolean> =>
    ask.confirm(`This sign-in lacks the scope ${scope}. Add it and go on?`);
  const onRefusal = explainRefusals({
    api,
    identity,
    needed: scopesNeeded(invocation.path, invocation.words),
    hiddenAccount: () => hiddenAccount(context),
    offer: ask.available ? offer : undefined,
  });
  const workspace = stored?.signIn.workspace;
  const where = !pin || pin === workspace?.id ? nameAndId(workspace?.name, workspace?.id) : pin;
  const who = stored ? `Account ${stored.name}` : `Token from ${source}`;
  return {
    api: api.with({ onRefusal }),
    identity,
    command: (...words) => commandLine(stored, ...words, ...connectionFlags(context.globals)),
    takeTurn: (doing) => context.takeTurn(`${baseUrl} ${doing}`, doing),
    announce: () =>
      say.line(`${who}, ${where ? `workspace ${where}` : `in its own workspace at ${baseUrl}`}`, "muted"),
  };
}

/** Without these, a command that we print would go to the stored account instead. */
function connectionFlags(globals: Globals): string[] {
  const keys = ["baseUrl", "tokenFile", "workspace", "headerPrefix"] as const;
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
