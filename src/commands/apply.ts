import { scopesOf } from "../api/operations.ts";
import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";
import { APPLY_FLAGS } from "../domain/plan/flags.ts";
import { KINDS } from "../domain/plan/resources/index.ts";
import { union } from "../input/sets.ts";

const OPERATIONS = union(KINDS.flatMap(({ operations, toWait = [] }) => [...operations, ...toWait]));

export default defineCommand({
  summary: "Make the workspace match a file, after showing the plan",
  about:
    "The file is YAML or JSON, as `export` writes it. It can hold repositories, domains with their test users, schedules, " +
    "review settings, policies and webhooks; docs/workspace.md has the keys. What it leaves out is left alone. This shows " +
    "the plan, asks, and changes only what differs, so it is safe to run again.\n\n" +
    "A schedule whose domain is not verified yet waits, with the proof to publish, and the exit code is 3. New webhooks need " +
    "--secret-dir or --secret-cmd. A run needs only the scopes of what its file has, and to write only those of what changes.",
  effect: "spend",
  operations: OPERATIONS,
  spareScopes: scopesOf(...OPERATIONS),
  input: {
    file: flag.required(flag.argument(flag.file("The workspace file; - is stdin"))),
    prune: flag.choices(
      "kind",
      "Also delete the records of these kinds that the file does not have, once all else has worked",
      KINDS.flatMap((kind) => (kind.delete ? kind.key : [])),
    ),
    ...APPLY_FLAGS,
  },
  examples: [
    "pentestctl apply workspace.yaml --dry-run",
    "pentestctl apply workspace.yaml --yes",
    "pentestctl apply workspace.yaml --prune policies --dry-run --format markdown",
  ],

  async run(context, input) {
    const { applyFile } = await import("../domain/plan/steps/apply.ts");
    await applyFile(context, {
      kinds: KINDS,
      prune: KINDS.filter(({ key }) => input.prune?.includes(key)),
      pruneWords: (kinds) => ["--prune", kinds.map(({ key }) => key).join()],
      exporter: "export",
      input,
    });
  },
});
