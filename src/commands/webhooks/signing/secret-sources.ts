import { statSync } from "node:fs";
import { accountIn, DEFAULT_HEADER_PREFIX } from "../../../auth/config.ts";
import { accountName } from "../../../auth/identity.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { connect, type Session } from "../../../cli/session.ts";
import { recordFlag } from "../../../cli/steps/choosing.ts";
import { findRecord } from "../../../cli/steps/naming.ts";
import { MAX_BODY_BYTES } from "../../../domain/webhooks/signature.ts";
import { Exit, toCliError, usageError } from "../../../errors.ts";
import { parseHttpUrl } from "../../../input/address.ts";
import { cleanSecret, secretLimit } from "../../../input/secret.ts";
import { webhooks } from "../resource.ts";
import { checkedSecret } from "../secrets/account-copy.ts";
import type { SecretSource } from "./live-secrets.ts";

// Where the commands that sign or verify deliveries get their secret, and the flags that they share.

export const SECRET_VARIABLE = "PENTESTCTL_WEBHOOK_SECRET";
const FRESH_FOR_MS = { file: 100, keychain: 30_000 };

export const BODY_LIMIT = { what: "the body", maxBytes: MAX_BODY_BYTES };

export const SECRET_FLAGS = flag.section("The signing secret, which is required", {
  secretFile: flag.files("The file that holds the signing secret; repeat for several", {
    variable: SECRET_VARIABLE,
  }),
  webhook: {
    ...recordFlag(webhooks.catalog, "Use the secret that the account keeps for this webhook"),
    operations: [...webhooks.catalog.operations, "webhooks.get" as const],
  },
});

/** `--to` takes a time in other commands, so help shows `--forward-to` first, as in `listen`. */
export const receiverFlag = flag.required(
  flag.single("url", "The URL of your receiver", parseHttpUrl, { alias: "forwardTo" }),
);

type SecretInput = flag.Parsed<typeof SECRET_FLAGS>;

export async function secretSources(
  context: Context,
  { secretFile, webhook }: SecretInput,
): Promise<SecretSource[]> {
  const sources = secretFile.map((path) => fileSource(context, path));
  if (webhook) {
    const session = await connect(context);
    const { id } = await findRecord(context, session.api, webhooks.catalog, webhook);
    sources.push(await accountSource(session, id));
  }
  if (sources.length > 0) return sources;
  const variable = variableSource(context);
  if (variable) return [variable];
  throw usageError(`missing the signing secret: give --secret-file, --webhook or ${SECRET_VARIABLE}`);
}

/** The secret to sign a logged event with: a file, or else the variable, or else what the account keeps for the webhook. */
export async function localSecret(
  context: Context,
  session: Session,
  webhookId: string,
  path?: string,
): Promise<SecretSource> {
  const source = path ? fileSource(context, path) : variableSource(context);
  return (
    source ??
    accountSource(session, webhookId).catch((error: unknown) => {
      const { exit, code, message } = toCliError(error);
      if (exit !== Exit.usage && !code.startsWith("secret_")) throw error;
      // The usual advice is to rotate, which would cut the real receiver off.
      const fix = `give --secret-file or ${SECRET_VARIABLE}; any secret will do that your own receiver has too`;
      throw usageError(`missing the secret to sign with: ${message}`, fix);
    })
  );
}

function fileSource(context: Context, path: string): SecretSource {
  const name = path === "-" ? "stdin" : path;
  const read = async (): Promise<string> =>
    cleanSecret(await context.read(path, secretLimit("the secret")), `the secret in ${name}`);
  // Only a regular file gives the same answer twice; stdin and `<(command)` do not.
  const isFile = path !== "-" && statSync(path, { throwIfNoEntry: false })?.isFile();
  return { name, read, freshForMs: isFile ? FRESH_FOR_MS.file : undefined };
}

function variableSource({ system }: Context): SecretSource | undefined {
  const value = system.env[SECRET_VARIABLE];
  return value === undefined
    ? undefined
    : { name: SECRET_VARIABLE, read: async () => cleanSecret(value, SECRET_VARIABLE) };
}

async function accountSource(session: Session, id: string): Promise<SecretSource> {
  const credentials = session.identity.stored?.credentials;
  let checked: string | undefined = await checkedSecret(session, id);
  const read = async (): Promise<string> => {
    const secret = checked ?? (await credentials?.webhookSecret(id));
    checked = undefined;
    if (secret === undefined) throw new Error("it is no longer there");
    return secret;
  };
  return { name: session.identity.source, read, freshForMs: FRESH_FOR_MS.keychain };
}

export async function readSecrets(context: Context, input: SecretInput): Promise<[string, ...string[]]> {
  const secrets: string[] = [];
  for (const source of await secretSources(context, input)) secrets.push(await source.read());
  return secrets as [string, ...string[]];
}

export function headerPrefix({ wanted, accounts }: Context): string {
  if (wanted.headerPrefix) return wanted.headerPrefix;
  const config = accounts.config.read();
  return accountIn(config, accountName(wanted, config))?.header_prefix ?? DEFAULT_HEADER_PREFIX;
}
