import { identify } from "../../../auth/identity.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { present } from "../../../terminal/words.ts";
import type { SourceInput } from "../flags.ts";
import type { Origin } from "../origin.ts";
import type { Source } from "../source.ts";

type Input = Partial<SourceInput> & { baseline?: string; report?: { path?: string }[] };

/** Packs the source at `path`. It stays open until the run ends. */
export async function openSource(
  context: Context,
  path: string,
  input: Input,
  session?: Session,
): Promise<Source> {
  const { progress, system, settings, globals, invocation } = context;
  const { prepareSource } = await import("../prepare.ts");
  // A dry run works without a sign-in.
  const signedIn = async (): Promise<string> => (await identify(context.accounts, context.wanted)).token;
  const token = session?.identity.token ?? (await signedIn().catch(() => undefined));
  const reports = (input.report ?? []).map((report) => report.path);
  const inputs = [globals.tokenFile, settings.tls.clientKey, input.baseline, invocation.typed.input?.[0]];
  const source = await progress.measuring(`Packing ${path}`, (onProgress) =>
    prepareSource(path, {
      env: system.env,
      cwd: system.cwd(),
      configFolder: settings.configFolder,
      exclude: input.exclude ?? [],
      include: input.include ?? [],
      own: present([...inputs, ...reports]),
      credentials: [...new Set(present([token, system.env.PENTESTCTL_TOKEN?.trim()]))],
      masksSecrets: !input.noMaskSecrets,
      onProgress,
      onUnused: (flag, pattern) => context.say.warn(`${flag} ${pattern} matches nothing in ${path}`),
    }),
  );
  context.onClose(() => source.archive.close());
  return source;
}

/** Packs again what an earlier run uploaded. Unset unless the current checkout still has exactly that content. */
export async function reopenSource(
  context: Context,
  session: Session,
  origin: Origin,
): Promise<Source | undefined> {
  const { home } = context.preferences.project;
  if (!home || !origin.commit || origin.folder === undefined) return undefined;
  const path = `${home}/${origin.folder}`;
  const { checkoutRootOf, repositoryOf } = await import("../checkout.ts");
  try {
    const repository = checkoutRootOf(home) && (await repositoryOf(home, origin.folder, context.system.env));
    if (!repository || repository.key !== origin.key) return undefined;
    const source = await openSource(context, path, context.invocation.input as Input, session);
    return source.origin.digest === origin.digest ? source : undefined;
  } catch {
    // Without the content, every earlier finding counts.
    return undefined;
  }
}
