import { statSync } from "node:fs";
import { accountIn, DEFAULT_HEADER_PREFIX } from "../../../auth/config.ts";
import { accountName } from "../../../auth/identity.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { connect } from "../../../cli/session.ts";
import { recordFlag } from "../../../cli/steps/choosing.ts";
import { findRecord } from "../../../cli/steps/naming.ts";
import { usageError } from "../../../errors.ts";
import type { SecretSource } from "../../../features/webhooks/receiver/secrets.ts";
import { MAX_BODY_BYTES } from "../../../features/webhooks/signature.ts";
import { cleanSecret, secretLimit } from "../../../input/secret.ts";
import { checkedSecret } from "./kept-secret.ts";
import { webhooks } from "./resource.ts";

// What the commands that sign or verify deliveries have in common. None of them needs the platform.

const VARIABLE = "PENTESTCTL_WEBHOOK_SECRET";
const FRESH_FOR_MS = { file: 100, keychain: 30_000 };

export const BODY_LIMIT = { what: "the body", maxBytes: MAX_BODY_BYTES };

const KEPT_SECRET = recordFlag(webhooks.catalog, "Use the secret that the account keeps for this webhook");

export const SECRET_FLAGS = flag.section("The signing secret, which is required", {
  secretFile: flag.files("The file that holds it; repeat for several", { variable: VARIABLE }),
  webhook: {
    ...KEPT_SECRET,
    operations: [...webhooks.catalog.operations, "GET /webhooks/{webhookId}" as const],
  },
});

type SecretInput = flag.Parsed<typeof SECRET_FLAGS>;

export async function secretSources(
  context: Context,
  { secretFile, webhook }: SecretInput,
): Promise<SecretSource[]> {
  const sources = secretFile.map((path): SecretSource => {
    const name = path === "-" ? "stdin" : path;
    const read = async (): Promise<string> =>
      cleanSecret(await context.read(path, secretLimit("the secret")), `the secret in ${name}`);
    // Only a regular file gives the same answer twice; stdin and `<(command)` do not.
    const isFile = path !== "-" && statSync(path, { throwIfNoEntry: false })?.isFile();
    return { name, read, freshForMs: isFile ? FRESH_FOR_MS.file : undefined };
  });
  if (webhook) sources.push(await accountSource(context, webhook));
  if (sources.length > 0) return sources;

  const value = context.system.env[VARIABLE];
  if (value === undefined) {
    throw usageError(`missing the signing secret: give --secret-file, --webhook or ${VARIABLE}`);
  }
  return [{ name: VARIABLE, read: async () => cleanSecret(value, VARIABLE) }];
}

async function accountSource(context: Context, webhook: string): Promise<SecretSource> {
  const session = await connect(context);
  const { id } = await findRecord(context, session.api, webhooks.catalog, webhook);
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
