import { createSecretKey, type KeyObject } from "node:crypto";
import { statSync } from "node:fs";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { connect, type Session } from "../../../cli/session.ts";
import { recordFlag } from "../../../cli/steps/choosing.ts";
import { findRecord } from "../../../cli/steps/naming.ts";
import { webhooks } from "../../../domain/webhooks/resources.ts";
import { MAX_BODY_BYTES } from "../../../domain/webhooks/signature.ts";
import { checkedSecret } from "../../../domain/webhooks/steps/account-copy.ts";
import { Exit, reasonOf, toCliError, usageError } from "../../../errors.ts";
import { parseHttpUrl } from "../../../input/address.ts";
import { cleanSecret, secretLimit } from "../../../input/secret.ts";

// Where the commands that sign or verify deliveries get their secret, and the flags that they share.

export interface SecretSource {
  /** For messages: a file's path, or "the keychain". */
  name: string;
  read(): Promise<string>;
  /** How long a secret is trusted before it is read again. Unset for one that cannot change. */
  freshForMs?: number;
}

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

interface Loaded {
  source: SecretSource;
  secret: string;
  readAt: number;
  reading?: Promise<void>;
  problem?: string;
}

const keysOf = (secrets: Loaded[]): KeyObject[] =>
  secrets.map(({ secret }) => createSecretKey(secret, "utf8"));

/** A receiver's secrets, reloaded from their sources so that a rotation needs no restart. */
export class LiveSecrets {
  #keys: KeyObject[];

  /** Fails if any source has no secret now. */
  static async open(context: Context, sources: SecretSource[]): Promise<LiveSecrets> {
    const secrets: Loaded[] = [];
    for (const source of sources)
      secrets.push({ source, secret: await source.read(), readAt: context.clock.now() });
    return new LiveSecrets(context, secrets);
  }

  private constructor(
    private readonly context: Context,
    private readonly secrets: Loaded[],
  ) {
    this.#keys = keysOf(secrets);
  }

  /** The first secret as it is now, to sign with. */
  async first(): Promise<string> {
    await this.#refresh(this.#outdated());
    return (this.secrets[0] as Loaded).secret;
  }

  /** Whether `matches` holds for the secrets. A miss may mean a rotation, so the sources are read again first. */
  async anyMatch(matches: (keys: readonly KeyObject[]) => boolean): Promise<boolean> {
    const outdated = this.#outdated();
    if (outdated.length > 0) await this.#refresh(outdated);
    if (matches(this.#keys)) return true;
    await this.#refresh(
      this.secrets.filter((loaded) => loaded.source.freshForMs !== undefined && !outdated.includes(loaded)),
    );
    return matches(this.#keys);
  }

  #outdated(): Loaded[] {
    const now = this.context.clock.now();
    return this.secrets.filter(
      ({ source, readAt }) => Math.abs(now - readAt) > (source.freshForMs ?? Infinity),
    );
  }

  async #refresh(secrets: Loaded[]): Promise<void> {
    for (const loaded of secrets) loaded.reading ??= this.#reread(loaded);
    await Promise.all(secrets.map(({ reading }) => reading));
  }

  async #reread(loaded: Loaded): Promise<void> {
    try {
      const secret = await loaded.source.read();
      if (secret !== loaded.secret) this.context.say.line(`Using the new secret from ${loaded.source.name}`);
      Object.assign(loaded, { secret, problem: undefined });
      this.#keys = keysOf(this.secrets);
    } catch (error) {
      // A file is empty for a moment while some programs rewrite it.
      if (loaded.problem !== reasonOf(error)) {
        this.context.say.line(`Keeping the last secret from ${loaded.source.name}: ${reasonOf(error)}`);
      }
      loaded.problem = reasonOf(error);
    }
    Object.assign(loaded, { readAt: this.context.clock.now(), reading: undefined });
  }
}
