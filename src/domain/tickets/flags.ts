import { listProviders, PROVIDERS, type Provider, type TicketTarget } from "../../api/tickets.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import type { Setting } from "../../config/preferences.ts";
import { Exit, failedWith, toCliError, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";

export const providerFlag = (help: string) =>
  flag.choice(
    "provider",
    `${help}. The default is the stored "provider" setting, or the workspace's only one`,
    PROVIDERS,
    {
      operations: ["integrations.overview"],
    },
  );

export const TARGET_FLAGS = {
  provider: providerFlag("Where the tickets go"),
  collection: flag.id(
    "id",
    "File new tickets in this Jira project or Linear team, whatever the platform's routing rules say",
  ),
  noCollection: flag.toggle(
    'Ignore the stored "collection" setting, and follow the platform\'s routing rules',
    {
      conflicts: ["collection"],
    },
  ),
};

export interface Destination {
  target: TicketTarget;
  /** Set if the collection comes from a setting, so that a plan can name its source. */
  stored?: Setting<"collection">;
}

/** Where tickets go: by the flags, then the settings, then the workspace's one provider, and last by asking. */
export async function settleDestination(
  context: Context,
  api: Api,
  input: Partial<flag.Parsed<typeof TARGET_FLAGS>>,
): Promise<Destination> {
  const { preferences } = context;
  const provider = input.provider ?? preferences.get("provider")?.value ?? (await findProvider(context, api));
  const stored = input.collection || input.noCollection ? undefined : preferences.collectionFor(provider);
  return { target: { provider, collection_id: input.collection ?? stored?.value }, stored };
}

export const storedNote = ({ stored }: Destination): string[] =>
  stored ? [`New tickets go to the collection ${stored.value}, which ${stored.from} names.`] : [];

async function findProvider({ ask, say }: Context, api: Api): Promise<Provider> {
  const [only, ...others] = await listProviders(api).catch((thrown: unknown) => {
    const { exit, code } = toCliError(thrown);
    // The previews would fail in the same way, so there is no point in asking for a provider.
    if (code === "insufficient_scope" || failedWith(thrown, Exit.signIn, Exit.interrupted)) throw thrown;
    if (exit === Exit.temporary && code !== "bad_response" && !ask.available) throw thrown;
    return [];
  });
  if (only && others.length === 0) return only;
  if (!ask.available) {
    throw usageError(
      "missing --provider (linear or jira)",
      "add it, or store it: pentestctl config set provider PROVIDER",
    );
  }
  const choices = PROVIDERS.map((name) => ({ name, value: name }));
  const provider = await ask.pickOne({ message: "Which ticket provider?", flag: "--provider" }, choices);
  say.note(`To not be asked again, run: pentestctl config set provider ${provider}`, "muted");
  return provider;
}
