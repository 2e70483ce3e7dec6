import { revokeSession } from "../../api/sessions.ts";
import {
  type Account,
  accountIn,
  DEFAULT_HEADER_PREFIX,
  type SignIn,
  STORAGES,
  workspaceHeader,
} from "../../auth/config.ts";
import { accountName } from "../../auth/identity.ts";
import { platformOf } from "../../auth/platform.ts";
import { namesIn } from "../../auth/profiles.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { apiAt } from "../../cli/session.ts";
import { noBrowserFlag } from "../../cli/steps/links.ts";
import { requireUnambiguous, warnIfProjectUsesOther } from "../../cli/steps/project-account.ts";
import {
  profilesFlag,
  requestedScopes,
  requestNamed,
  SCOPE_FLAGS,
} from "../../domain/scopes/flags/profiles.ts";
import { CliError, Exit, toCliError, usageError } from "../../errors.ts";
import { parseBaseUrl } from "../../input/address.ts";
import { nameAndId } from "../../terminal/view.ts";
import { type NewSignIn, signInFromBrowser } from "./browser.ts";
import { tellRemembered, tlsToRemember } from "./certificates.ts";
import { enforcedPrefix } from "./prefix.ts";
import { chooseStorage, retireEarlierSignIn, store, tokenToRetire } from "./storage.ts";
import { requireTokenIn, signInWithToken } from "./token.ts";

export default defineCommand({
  summary: "Sign in from the browser, or store an API token",
  about:
    "Shows a code, waits while you approve it in the browser, and keeps the token in the OS keychain. In CI, set " +
    "PENTESTCTL_TOKEN instead.\n\n" +
    "The first time, give the platform's address with --base-url. It is remembered, and so are --ca-file, " +
    "--client-cert and --client-key. Choose a workspace with --workspace, by id or name. To keep several sign-ins, " +
    "name each with --account.\n\n" +
    "A sign-in can never hold more scopes than you approve in the browser. That limit is its ceiling. To approve " +
    "more scopes than it starts with, add --ceiling.",
  scopes: [],
  role: "signs in or out",
  operations: [
    "login.start",
    "login.poll",
    "login.complete",
    "session.get",
    "session.update",
    "session.delete",
    "workspaces.list",
    "workspaces.switch",
    "scans.list",
  ],
  input: {
    ...SCOPE_FLAGS,
    ceiling: profilesFlag(
      "Scopes or profiles to approve now and use later, with --elevate or `scopes add`",
      "profile or scope",
    ),
    withToken: flag.toggle("Store an API token, read from stdin", {
      conflicts: ["scopes", "scopeProfile", "ceiling", "deviceName"],
    }),
    storage: flag.choice("storage", "Where the token is kept", STORAGES),
    noBrowser: noBrowserFlag,
    deviceName: flag.single(
      "name",
      "What the platform calls this sign-in (default: the host name)",
      (typed) => {
        if ([...typed].length > 80) throw usageError("--device-name is over the limit of 80 characters");
        return typed;
      },
    ),
  },
  examples: [
    "pentestctl login --base-url https://pentest.example.com",
    "pentestctl login --base-url pentest.example.com --account acme --workspace Acme --scope-profile tickets,webhooks",
    "pentestctl login --scope-profile read-only --ceiling full",
    "pentestctl login --with-token < token.txt",
  ],

  async run(context, input) {
    const { accounts, wanted, say, out } = context;
    if (context.globals.tokenFile) throw usageError("login takes a token on stdin, with --with-token");
    const ceiling = input.ceiling === undefined ? undefined : requestNamed(context, input.ceiling);
    const wish = { start: requestedScopes(context, input), ceiling };

    const config = accounts.config.read();
    const name = accountName(wanted, config);
    const earlier = accountIn(config, name);
    if (earlier?.sign_in) requireUnambiguous(context, name);
    const base_url = wanted.baseUrl ?? earlier?.base_url ?? (await askForPlatform(context));
    const account: Account = {
      ...earlier,
      base_url,
      ...tlsToRemember(context, base_url, earlier),
      header_prefix: wanted.headerPrefix ?? earlier?.header_prefix ?? DEFAULT_HEADER_PREFIX,
      client_instance_id: earlier?.client_instance_id ?? crypto.randomUUID(),
    };
    if (context.system.env.PENTESTCTL_TOKEN?.trim()) {
      say.warn(
        "PENTESTCTL_TOKEN is set, and commands will use it instead of this sign-in",
        "unset PENTESTCTL_TOKEN",
      );
    }
    if (earlier?.sign_in) {
      say.line(`This replaces the sign-in named "${name}". To keep both, add --account NAME.`);
    }
    await accounts.config.proveWritable();
    const storage = await chooseStorage(context, name, account, input.storage);

    const replaced = await tokenToRetire(context, name, earlier, account.base_url, input.withToken);

    const fresh = input.withToken
      ? await signInWithToken(context, account)
      : await signInFromBrowser(context, account, { ...input, wish });
    context.holdInterrupts();
    const prefix = await enforcedPrefix(context, account, fresh);
    account.header_prefix = prefix ?? account.header_prefix;
    const signIn: SignIn = { ...fresh.signIn, storage, enforced_header: prefix && workspaceHeader(prefix) };
    if (wanted.workspace && !signIn.workspace) await requireTokenIn(context, account, fresh.token, prefix);
    const stored = await store(context, name, account, signIn, fresh.token).catch(async (error: unknown) => {
      throw signIn.kind === "device"
        ? await abandon(context, account, fresh.token, toCliError(error))
        : error;
    });
    if (earlier) {
      await retireEarlierSignIn(context, earlier, replaced === fresh.token ? undefined : replaced, stored);
    }

    const { workspace, email, kind, expires_at = null } = signIn;
    const place = workspace ? `, workspace ${nameAndId(workspace.name, workspace.id)}` : "";
    say.done(`Signed in to ${account.base_url}${email ? ` as ${email}` : ""}${place}`);
    say.line(`Account ${name}; the token is in ${stored.credentials.vault.name}.`);
    tellRemembered(context, account);
    await fresh.report?.();
    warnIfProjectUsesOther(context, name);
    if (!stored.isCurrent && context.preferences.of("project", "account")?.value !== name) {
      say.line(`To use it, add --account ${name}, or run: pentestctl accounts use ${name}`);
    }
    if (out.isJson) {
      await out.record({
        account: name,
        base_url: account.base_url,
        kind,
        storage: stored.signIn.storage,
        organization_id: workspace?.id ?? null,
        organization_name: workspace?.name ?? null,
        email: email ?? null,
        scopes: fresh.held?.scopes ?? null,
        expires_at,
      });
    }
    requireNarrowed(name, fresh);
  },
});

function requireNarrowed(name: string, { held, plan }: NewSignIn): void {
  if (!held?.notNarrowed || !plan) return;
  const { exit, message: cause } = held.notNarrowed;
  const holds = `${exit === Exit.unknownOutcome ? "may hold" : "holds"} ${held.scopes?.join(", ") ?? "all that was approved"}`;
  const message = `the sign-in is stored, but it could not be narrowed (${cause}), so it ${holds}`;
  const fix = `pentestctl scopes set ${namesIn(plan.start)} --account ${name}`;
  throw new CliError(Exit.failure, "not_narrowed", message, { fix });
}

function askForPlatform({ ask, say }: Context): Promise<string> {
  const sandbox = "To try a local simulation instead, run: pentestctl sandbox run";
  if (!ask.available) throw usageError(`missing --base-url, the platform's address. ${sandbox}`);
  say.note(sandbox, "muted");
  return ask.text({ message: "The platform's URL:", flag: "--base-url" }, parseBaseUrl);
}

/** A sign-in that cannot be stored must not stay valid with nobody holding it. */
async function abandon(
  context: Context,
  account: Account,
  token: string,
  cause: CliError,
): Promise<CliError> {
  const outcome = await revokeSession(apiAt(context, platformOf(account), { token, signal: undefined })).then(
    () => "was revoked",
    () => "could not be revoked either; do that on the platform's settings page",
  );
  return new CliError(cause.exit, cause.code, `${cause.message}. The new sign-in ${outcome}`, cause.details);
}
