import { isReading, scopesOf } from "../api/operations.ts";
import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";
import { EXPORT_FLAGS } from "../domain/plan/flags.ts";
import { KINDS } from "../domain/plan/resources/index.ts";
import { union } from "../input/sets.ts";

const READS = union(KINDS.flatMap(({ operations }) => operations.filter(isReading)));

export default defineCommand({
  summary: "Write the workspace's set-up as a file for `apply`",
  about:
    "It has the repositories, domains, test users, schedules, review settings, policies and webhooks, and no password or " +
    "signing secret. The file is YAML, or JSON with --json or a name that ends in .json. A URL may hold a token, so its mode " +
    "is 0600. A file that has comments, or entries that differ from the platform, is not replaced.",
  operations: [...READS, "workspaces.list"],
  spareScopes: scopesOf(...READS),
  input: {
    ...EXPORT_FLAGS,
    only: flag.choices(
      "kind",
      "Write only these kinds, which needs only their scopes",
      KINDS.map(({ key }) => key),
    ),
  },
  examples: ["pentestctl export --output current.yaml", "pentestctl export --only repos,domains"],

  async run(context, { output, only }) {
    const { exportFile } = await import("../domain/plan/steps/export.ts");
    const kinds = KINDS.filter(({ key }) => only?.includes(key) ?? true);
    await exportFile(context, { known: KINDS, kinds, output, applier: "apply", isPinned: true });
  },
});
