import { existsSync } from "node:fs";
import { scopesOf } from "../../../api/operations.ts";
import { currentWorkspaceId } from "../../../api/sessions.ts";
import type { Context } from "../../../cli/context.ts";
import { connect } from "../../../cli/session.ts";
import { proveSavable, saveOrPrint } from "../../../cli/steps/saving.ts";
import { usageError } from "../../../errors.ts";
import { mayHoldSecret } from "../../../input/url.ts";
import { firstOf } from "../../../terminal/words.ts";
import { FILE_LIMIT, VERSION } from "../file.ts";
import { whatIdentifies } from "../pairing.ts";
import { countOf, type Kind, type Step, safeNameOf } from "../resources/kind.ts";
import { asJson, asYaml } from "../views/file.ts";
import { duplicatesIn, lossInReplacing, readAll, sectionsOf, whyRefused } from "./exported.ts";
import { readsOf } from "./refusals.ts";
import { Snapshot } from "./snapshot.ts";

export interface ExportOrder {
  /** All that the command's `apply` takes. */
  known: readonly Kind[];
  kinds: readonly Kind[];
  output: string;
  /** The command that applies its files. */
  applier: string;
  /** The file says which workspace it is of. */
  isPinned?: boolean;
}

/** All of `export` and `webhooks export`. */
export async function exportFile(
  context: Context,
  { known, kinds, output, applier, isPinned }: ExportOrder,
): Promise<void> {
  const { out, say, system, invocation } = context;
  if (out.options.columns || (out.isFormatChosen && !out.isJson))
    throw usageError(
      "export writes YAML, or JSON with --json",
      "for a table or CSV, use a `list` command with --all",
    );
  if (output !== "-") await proveSavable(output);
  const scopes = scopesOf(...kinds.flatMap(readsOf));
  const { api } = await connect(context, { needs: { all: scopes, vital: scopes } });
  const snapshot = new Snapshot(api);
  const [steps, workspace] = await Promise.all([
    readAll(snapshot, kinds),
    isPinned ? (api.options.pin?.id ?? currentWorkspaceId(api)) : undefined,
  ]);

  const file = { version: VERSION, workspace, ...sectionsOf(kinds, steps) };
  const isJson = /\.json$/i.test(output) || (out.isJson && !/\.ya?ml$/i.test(output));
  const isReshaped = output === "-" && (out.options.filter || out.listFormat === "ndjson");
  const text = isReshaped ? await out.json(file) : (isJson ? asJson : asYaml)(file);

  const sensitive = steps.filter(({ kind, old }) =>
    Object.entries(kind.fields).some(([key, { isUrl }]) => isUrl && mayHoldSecret(String(old[key]))),
  );
  const secrecy = `the URL of ${firstOf(sensitive.map(safeNameOf), 5)} has a login, a query or a token, which may be a secret`;
  if (sensitive.length > 0 && !invocation.typed.output && !system.stdout.isTTY)
    throw usageError(
      secrecy,
      "add --output FILE, which only you can read, or --output - to print it all the same",
    );
  if (output !== "-" && existsSync(output)) {
    const loss = await lossInReplacing(
      await context.read(output, FILE_LIMIT),
      { text, workspace, kinds, known, applier },
      snapshot,
    );
    if (loss)
      throw usageError(
        `${output} ${loss}, which an export would wipe`,
        "name another file, or delete it first; if it is in git, the diff then shows the drift",
      );
  }

  context.holdInterrupts();
  await saveOrPrint(context, output, text, "the file");
  if (output !== "-") await reportSaved(context, output, kinds, steps);
  if (sensitive.length > 0) say.warn(`${secrecy}; look before you commit this`);
  warnOfDuplicates(context, steps, applier);
  const refusal = !isReshaped && whyRefused(text, known);
  if (refusal) say.warn(`\`${applier}\` will refuse this: ${refusal}`);
}

async function reportSaved(
  { out, say }: Context,
  output: string,
  kinds: readonly Kind[],
  steps: Step[],
): Promise<void> {
  const counts = kinds.map((kind): [Kind, number] => [
    kind,
    steps.filter((step) => step.kind === kind).length,
  ]);
  const words = counts.map(([kind, count]) => countOf(kind, count));
  say.done(`Saved ${words.join(", ")} in ${output}`);
  if (out.isJson)
    await out.record({ output, ...Object.fromEntries(counts.map(([{ key }, count]) => [key, count])) });
}

function warnOfDuplicates({ say }: Context, steps: Step[], applier: string): void {
  for (const [first, ...others] of duplicatesIn(steps)) {
    if (!first || first.kind.takesId) continue;
    const ids = firstOf(
      [first, ...others].map(({ id }) => String(id)),
      5,
    );
    say.warn(
      `the ${first.kind.plural} ${ids} have the same ${whatIdentifies(first.kind)}, which \`${applier}\` refuses`,
      "delete all but one, and export again",
    );
  }
}
