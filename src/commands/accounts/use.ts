import { shellWord } from "../../auth/printed-commands.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { pickId } from "../../cli/steps/picking.ts";
import { CliError, Exit } from "../../errors.ts";
import { nameAndId } from "../../terminal/view.ts";
import { accountRows } from "./parts/rows.ts";

export default defineCommand({
  about: "For one command, use --account instead, and for one shell, PENTESTCTL_ACCOUNT.",
  input: { name: { ...flag.argument(flag.id("name", "The account")), completion: "account" as const } },
  examples: ["pentestctl accounts use acme"],

  async run(context, input) {
    const { accounts, say, out, system } = context;
    const rows = accountRows(accounts.config.read()).map((row) => ({ ...row, id: row.name }));
    const name =
      input.name ??
      (await pickId(
        context,
        "account",
        async () => rows,
        (row) => [row.name, row.organization_name, row.base_url],
        "<name>",
      ));
    const { id, ...row } =
      rows.find((known) => known.name === name) ??
      notFound(
        name,
        rows.map((known) => known.name),
      );
    await accounts.config.update((config) => {
      config.current = id;
    });

    say.done(
      `The current account is ${name}: ${nameAndId(row.organization_name, row.organization_id) || "an API token"} at ${row.base_url}`,
    );
    const override = ["PENTESTCTL_TOKEN", "PENTESTCTL_ACCOUNT"].find(
      (variable) => system.env[variable] && system.env[variable] !== name,
    );
    if (override) say.warn(`${override} is set, and wins in this shell`, `unset ${override}`);
    if (out.isJson) await out.record({ ...row, current: true });
  },
});

function notFound(name: string, known: string[]): never {
  const message = `no account ${name} is signed in${known.length > 0 ? `; these are: ${known.join(", ")}` : ""}`;
  throw new CliError(Exit.notFound, "not_found", message, {
    fix: `pentestctl login --account ${shellWord(name)}`,
  });
}
