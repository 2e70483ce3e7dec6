import { identify } from "../../../auth/identity.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { usageError } from "../../../errors.ts";
import { present } from "../../../terminal/words.ts";
import type { SourceInput } from "../flags.ts";
import type { Origin } from "../origin.ts";
import { byReason, MISSING, type Source } from "../source.ts";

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
  const own = [
    globals.tokenFile,
    settings.tls.clientKey,
    input.baseline,
    invocation.typed.input?.[0],
    ...reports,
  ];
  const source = await progress.measuring(`Packing ${path}`, (onProgress) =>
    prepareSource(path, {
      env: system.env,
      cwd: system.cwd(),
      configFolder: settings.configFolder,
      exclude: input.exclude ?? [],
      include: input.include ?? [],
      own: present(own),
      credentials: [...new Set(present([token, system.env.PENTESTCTL_TOKEN?.trim()]))],
      masksSecrets: !input.noMaskSecrets,
      onProgress,
      onUnused: (flag, pattern) => context.say.warn(`${flag} ${pattern} matches nothing in ${path}`),
    }),
  );
  context.onClose(() => source.archive.close());
  return source;
}

/** What an earlier run uploaded, if the checkout that this one runs in still has that very content. */
export async function reopenSource(
  context: Context,
  session: Session,
  origin: Origin,
): Promise<Source | undefined> {
  const { home } = context.preferences.project;
  if (!home || !origin.commit || origin.folder === undefined) return undefined;
  const path = `${home}/${origin.folder}`;
  const [{ checkoutRootOf }, { repositoryOf }] = await Promise.all([
    import("../checkout.ts"),
    import("../repository.ts"),
  ]);
  try {
    const isHere =
      checkoutRootOf(home) &&
      (await repositoryOf(home, origin.folder, context.system.env))?.key === origin.key;
    const source = isHere
      ? await openSource(context, path, context.invocation.input as Input, session)
      : undefined;
    return source?.origin.digest === origin.digest ? source : undefined;
  } catch {
    // Without the content, every earlier finding counts.
    return undefined;
  }
}

/** A gate would pass on code that nobody has reviewed. */
export function requireWhole({ path, leftOut }: Source): void {
  const missing = leftOut.filter(({ why }) => MISSING.some((reason) => reason === why));
  if (missing.length === 0) return;
  const named = byReason(missing, 10).map(([why, paths]) => `${paths} (${why})`);
  const fixes = missing.map(({ why }) =>
    why === "submodule not fetched"
      ? "git submodule update --init --recursive"
      : "git sparse-checkout disable",
  );
  throw usageError(
    `${path} lacks code that its repository has, so a gate would not cover it: ${named.join("; ")}`,
    [...new Set(fixes)].sort().join(" && "),
  ).with({ instead: "name what is missing in --exclude, to gate on the rest" });
}
