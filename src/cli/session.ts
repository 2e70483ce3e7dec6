import type { StoredAccount } from "../auth/accounts.ts";
import { accountIn, workspaceHeader } from "../auth/config.ts";
import { expiryState } from "../auth/expiry.ts";
import { unaskedIn } from "../auth/grants.ts";
import { accountName, type Identity, identify, type Wanted } from "../auth/identity.ts";
import { explainTokenLacks } from "../auth/missing-scopes.ts";
import { commandLine, loginCommand } from "../auth/printed-commands.ts";
import { explainRefusals, type RefusalOptions } from "../auth/refusals.ts";
import { CliError, Exit, usageError } from "../errors.ts";
import { Api, type ApiOptions, type Platform } from "../http/client.ts";
import { shared } from "../input/sets.ts";
import { timeOf } from "../input/time.ts";
import { isLoopback } from "../input/url.ts";
import type { Unlock } from "../storage/locks.ts";
import type { Env } from "../system.ts";
import { present, relativeTime } from "../terminal/words.ts";
import type { Context } from "./context.ts";
import type { Elevated } from "./elevated-run.ts";
import { CALLER_KEYS, type Globals } from "./global-flags.ts";
import { flagName } from "./input.ts";
import { makesChanges, type Needs, needsOf } from "./needs.ts";
import type { ScopeKeeper } from "./scope-keeper.ts";

/** A signed-in way to the platform. */
export interface Session {
  api: Api;
  identity: Identity;
  /** For a heading: the workspace, if its name is known, and the platform's host. */
  place: string;
  /** A command to print, which reaches the same account. */
  command(...words: string[]): string;
  /** Says where a change is about to be made. */
  announce(): void;
  /** Keeps other runs on this machine from `doing` the same on this platform, until the lock is released or this run ends. */
  lock(doing: string): Promise<Unlock>;
  /** Fails if the sign-in holds one of these scopes only because the platform always grants it. */
  requireAsked(scopes: string[]): Promise<void>;
  /** Fails now if a sign-in lacks any of these. A token does not tell, so its first refusal will. */
  require(scopes: string[]): Promise<void>;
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
  return pin ? { header: workspaceHeader(headerPrefix), id: pin } : undefined;
}

/** What a command's own input says of its run. */
export interface Asked {
  /** In place of all that the command may need. */
  needs?: Needs;
  /** The run is held to it, as to a project's. `from` names the file. */
  workspace?: { id: string; from: string };
}

/** Works out who is calling. Makes sure that a change or a gate is in the right workspace, and that a sign-in has the scopes. */
export async function connect(context: Context, asked: Asked = {}): Promise<Session> {
  const { invocation, globals, ask, say } = context;
  const { command, typed } = invocation;
  const unpinned = globals.noWorkspace && { workspace: undefined, workspaceFrom: undefined };
  const wanted = { ...context.wanted, ...(unpinned || heldTo(context.wanted, asked)) };
  const identity = await identify(context.accounts, wanted, (to) => connectAhead(context, to));
  if (identity.stored) warnOfExpiry(context, identity.stored);
  const { needs = needsOf(invocation) } = asked;
  const { keeper, ...session } = sessionFor(context, identity, needs);
  const needed = needs.all;
  const isGate = command.isGate || Object.keys(typed).some((key) => command.input[key]?.isGate);
  // A change that needs no scope is to the sign-in itself, and may be the way out of a wrong workspace.
  if (isGate || (makesChanges(command, typed) && needed.length > 0)) await requireWorkspace(context, session);
  if (!keeper) {
    if (globals.elevate)
      say.warn("--elevate does nothing for an API token, whose scopes are fixed when it is made");
    return session;
  }

  const elevated = identity.stored?.signIn.elevation && (await (await keeper()).elevatedRun.join());
  const check = async (): Promise<void> => (await keeper()).check();
  if (needed.length === 0) return { ...session, elevated };
  await session.requireAsked(command.role === "changes on request" ? needs.vital : needed);
  if (globals.elevate || (ask.available && makesChanges(command, typed))) await check();
  else ask.beforeFirst = check;
  // With a single scope no check is needed first: the platform's own refusal names it, and has a hint.
  return {
    ...session,
    elevated,
    api: session.api.with({ beforeWrite: needed.length > 1 ? check : undefined }),
  };
}

function heldTo({ workspace: other, workspaceFrom }: Wanted, { workspace }: Asked): Partial<Wanted> {
  if (!workspace) return {};
  const { id, from } = workspace;
  if (!other || other.toLowerCase() === id.toLowerCase()) return { workspace: id, workspaceFrom: from };
  const message = `${from} is for the workspace ${id}, but ${workspaceFrom ?? "this run"} names ${other}`;
  throw new CliError(Exit.signIn, "workspace_conflict", message, { fix: "correct one of the two" });
}

/** Fails unless a pinned run is sure to be in its workspace. */
export async function requireWorkspace(context: Context, { api, identity }: Session): Promise<void> {
  const { pin } = api.options;
  const { stored } = identity;
  if (!pin || context.globals.noWorkspace || stored?.signIn.enforced_header === pin.header) return;
  const isEnforced = await (await import("../auth/pin.ts")).confirmWorkspace(api, identity);
  const { command, typed } = context.invocation;
  if (!isEnforced || !stored || !makesChanges(command, typed)) return;
  // Storing this only saves later runs a request, so a failure is ignored.
  await context.accounts.amend(stored.name, { enforced_header: pin.header }).catch(() => {});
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
  needs = needsOf(context.invocation),
): Session & { keeper?: () => Promise<ScopeKeeper> } {
  const { say } = context;
  const { kind, baseUrl, token, headerPrefix, stored } = identity;
  const api = apiAt(context, identity, { token, headerPrefix, pin: pinOf(identity) });
  let loaded: Promise<ScopeKeeper> | undefined;
  const keeper =
    kind === "device" && stored
      ? () =>
          (loaded ??= import("./scope-keeper.ts").then(
            ({ ScopeKeeper }) => new ScopeKeeper(context, api, identity, stored, needs),
          ))
      : undefined;
  const onMissingScope: RefusalOptions["onMissingScope"] = keeper
    ? async (error, scope) => (await keeper()).onMissing(error, scope)
    : explainTokenLacks(api, identity, needs.all);
  const onRefusal = explainRefusals({
    api,
    identity,
    hiddenAccount: () => hiddenAccount(context),
    onMissingScope,
  });
  return {
    api: api.with({ onRefusal }),
    identity,
    place: present([workspaceOf(identity), new URL(baseUrl).host]).join(" at "),
    keeper,
    command: (...words) => commandLine(stored, ...words, ...connectionFlags(context.globals)),
    lock: (doing) => context.lock(`${baseUrl} ${doing}`, doing),
    async requireAsked(scopes) {
      const doubtful = stored ? shared(scopes, unaskedIn(undefined, stored)) : [];
      if (keeper && doubtful.length > 0 && !context.globals.elevate)
        await (await keeper()).requireAsked(doubtful);
    },
    require: async (scopes) => (await keeper?.())?.require(scopes),
    announce: () => say.line(whereabouts(identity), "muted"),
  };
}

/** Unset for a token, which does not tell its workspace. */
function workspaceOf({ stored, pin }: Identity): string | undefined {
  const known = stored?.signIn.workspace;
  return !pin || pin === known?.id ? (known?.name ?? known?.id) : pin;
}

function whereabouts(identity: Identity): string {
  const { stored, source, baseUrl } = identity;
  const [who, workspace] = [stored ? `Account ${stored.name}` : source, workspaceOf(identity)];
  return workspace ? `${who}, workspace ${workspace}` : `${who} at ${new URL(baseUrl).host}`;
}

/** Without these, a command that we print would go to the stored account instead, or lack its scopes. */
function connectionFlags(globals: Globals): string[] {
  const keys = CALLER_KEYS.filter((key) => key !== "account");
  const given = keys.flatMap((key) => (globals[key] ? [flagName(key), globals[key]] : []));
  const switches = (["noWorkspace", "elevate"] as const).filter((key) => globals[key]);
  return [...given, ...switches.map(flagName)];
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
