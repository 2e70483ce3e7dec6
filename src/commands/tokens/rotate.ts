import { listTokens, revokeToken, type Token } from "../../api/tokens.ts";
import { proveToken } from "../../auth/probe.ts";
import type { Chosen } from "../../cli/catalog.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect, type Session } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { backUpOtherSecret, KEEP_FLAGS, planHandover, reserveFile } from "../../cli/steps/secret-place.ts";
import { CliError, Exit, toCliError, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { nameAndId } from "../../terminal/view.ts";
import { inUseWarning, isInUse, issueToken, listUnderLock } from "./issuing.ts";
import { tokens } from "./resource.ts";
import { differences, isValid, madeAt, successorAmong, successorOf } from "./successor.ts";

export default defineCommand({
  summary: "Replace a token with a new one that has the same settings",
  about:
    "The new token has the same name, type, scopes, limits and lifetime, and is tested before it is handed over. Its " +
    "secret is shown only once, and --secret-file may name the file that holds the old one. The old token works until " +
    "you revoke it, as --revoke-old does. A new personal token acts as you, whoever made the old one.",
  effect: "destroy",
  scopes: ["tokens:write"],
  operations: ["tokens.create", "tokens.list", "scans.list", "tokens.delete"],
  input: {
    id: tokens.argument,
    revokeOld: flag.toggle(
      "Revoke the old token once the new one is stored; this asks first, and refuses to print the secret into a pipe",
    ),
    yes: flag.yes,
    ...KEEP_FLAGS,
  },
  examples: [
    "pentestctl tokens rotate tok_5689059a --secret-cmd 'gh secret set PENTESTCTL_TOKEN' --revoke-old --yes",
    "pentestctl tokens rotate tok_5689059a --secret-file new.token",
  ],

  async run(context, input) {
    const { ask, say, clock, system } = context;
    const { revokeOld, yes } = input;
    ask.requireConsent(yes || !revokeOld, "revoking the old token");
    const handover = await planHandover(context, input, { replace: true });
    if (revokeOld && typeof handover.to !== "object" && !system.stdout.isTTY) {
      throw usageError(
        "--revoke-old cannot see whether a secret on stdout gets stored",
        "add --secret-file FILE or --secret-cmd COMMAND",
      );
    }
    const session = await connect(context);
    const { id, record } = await chooseToken(context, session, input);
    const isOwn = isInUse(session.identity, id, record);
    refuseSignIn(context, session, id, isOwn);
    if (revokeOld && isOwn) say.warn(inUseWarning(session.identity));
    await ask.consent(yes || !revokeOld, `Make a new token, and then revoke ${nameAndId(record?.name, id)}?`);

    const before = await listUnderLock(session);
    const old = requireRotatable(session, before, id, clock.now());
    const request = successorOf(old, clock.now());
    await reserveFile(context, handover);
    await backUpOtherSecret(context, handover, old.secret_prefix);
    await issueToken(context, session, handover, {
      request,
      before,
      faultOf: (made, api) => faultOf(made, api, old),
      more: { replaces: id },
    }).catch((thrown: unknown) => {
      const error = toCliError(thrown);
      if (error.code !== "secret_not_delivered") throw error;
      const fix = `${error.details.fix}. Do not rotate again: ${revokeLater(session, id)}`;
      throw error.with({
        message: `${error.message}. It is the successor of ${id}, which still works`,
        fix,
      });
    });
    if (revokeOld) await revokeOldToken(context, session, old);
    else say.line(`The old token still works; ${revokeLater(session, id)}`);
  },
});

const revokeLater = ({ command }: Session, id: string): string =>
  `once the new token does its job, run: ${command("tokens", "revoke", id, "--yes")}`;

/** After a rotation two tokens share a name. A script that gives it again is most likely a rerun, so only a person may go on. */
async function chooseToken(
  context: Context,
  session: Session,
  { id: typed, yes }: { id?: string; yes: boolean },
): Promise<Chosen<Token>> {
  const { ask, say, clock } = context;
  const all = await listTokens(session.api);
  const now = clock.now();
  const named = all
    .filter((one) => one.name === typed && !one.revoked_at)
    .sort((a, b) => madeAt(b) - madeAt(a));
  const [newest, ...older] = named;
  const isReplaced = (one: Token): boolean => !!newest && !!successorAmong([newest], one, now);
  if (!newest || older.some((one) => isValid(one, now) && !isReplaced(one))) {
    const list = (): Token[] => all.map((one) => tokens.complete(session.api, one));
    return chooseRecord(context, session.api, { ...tokens.catalog, list }, typed);
  }
  // One that has run out since its rotation shows that this is no rerun.
  const previous = older.find(
    (one) => isReplaced(one) && (isValid(one, now) || !isValid(one, madeAt(newest))),
  );
  if (previous) {
    const state = `${typed} has been rotated already: the newest is ${newest.id}, and ${previous.id} is not revoked`;
    const revoke = revokeLater(session, previous.id);
    const goOn = `To rotate the newest: ${session.command("tokens", "rotate", newest.id)}`;
    if (yes || !ask.available) throw usageError(state, `${revoke}. ${goOn}`);
    say.line(`${state}; ${revoke}`);
    await ask.consent(false, `Rotate the newest, ${newest.id}?`);
  }
  return { id: newest.id, record: newest };
}

/** The platform lists browser sign-ins among the tokens, and does not say so. Only this machine's can be recognised. */
function refuseSignIn({ accounts }: Context, { identity }: Session, id: string, isOwn: boolean): void {
  // A run with a token must do without the config.
  const stored = identity.stored ? accounts.config.read().accounts : {};
  const name = Object.keys(stored).find((one) => {
    const { kind, token_id } = stored[one]?.sign_in ?? {};
    return kind === "device" && (token_id === id || (isOwn && one === identity.stored?.name));
  });
  if (!name) return;
  const message = `${id} is the browser sign-in of the account ${name}, not an API token`;
  throw usageError(message, `to renew it, run: pentestctl login --account ${name}`);
}

/** Another rotation may have held the lock first. */
function requireRotatable(session: Session, all: Token[], id: string, now: number): Token {
  const token = all.find((one) => one.id === id);
  const fix = `see them with: ${session.command("tokens", "list")}`;
  if (!token) throw new CliError(Exit.notFound, "not_found", `no token has the id ${id}`, { fix });
  if (token.revoked_at) throw usageError(`the token ${id} is revoked, and may have a successor already`, fix);
  const successor = successorAmong(all, token, now);
  if (!successor) return token;
  throw usageError(
    `the token ${id} has a successor already, ${successor.id}`,
    `${revokeLater(session, id)}. If nobody has its secret, revoke ${successor.id} instead`,
  );
}

async function faultOf(made: Partial<Token>, api: Api, old: Token): Promise<string | undefined> {
  const other = differences(old, made);
  if (other.length > 0) return `differs from the old one in its ${other.join(" and ")}`;
  return proveToken(api).then(
    () => undefined,
    (thrown: unknown) => `was not seen to work (${toCliError(thrown).message})`,
  );
}

async function revokeOldToken({ say }: Context, session: Session, old: Token): Promise<void> {
  const isOwn = isInUse(session.identity, old.id, old);
  await revokeToken(session.api, old.id, { known: old, isOwn }).catch((thrown: unknown) => {
    const { exit, code, message } = toCliError(thrown);
    const state = exit === Exit.unknownOutcome ? "may still work" : "was not revoked";
    // The new token is in use by now, so no exit code may invite another run.
    const safeExit = exit === Exit.unknownOutcome || exit === Exit.interrupted ? exit : Exit.failure;
    const problem = `the new token was handed over, but the old one ${state}: ${message}`;
    throw new CliError(safeExit, code, problem, { fix: revokeLater(session, old.id) });
  });
  say.done(`Revoked the old token, ${old.id}`);
}
