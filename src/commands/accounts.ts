import { type AccountRow, accountRows } from "../auth/account-rows.ts";
import { shellWord } from "../auth/printed-commands.ts";
import { requirePinnedWorkspace } from "../auth/refusals.ts";
import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";
import { connect } from "../cli/session.ts";
import { pick } from "../cli/steps/choosing.ts";
import { LIST_FLAGS, limitOf, showSome } from "../cli/steps/listing.ts";
import { warnIfProjectUsesOther } from "../cli/steps/project-account.ts";
import { PRINTS_SECRET, printSecret } from "../cli/steps/stored-secret.ts";
import { CliError, Exit } from "../errors.ts";
import { type ListView, nameAndId } from "../terminal/view.ts";

const list = defineCommand({
  summary: "List the stored sign-ins",
  about: "Reads only the config: no keychain and no network. Add a sign-in with `login --account NAME`.",
  input: LIST_FLAGS,
  examples: ["pentestctl accounts list"],

  async run(context) {
    const config = context.accounts.config.read();
    await showSome(context, accountRows(config), limitOf(context), view);
    if (config.current) warnIfProjectUsesOther(context, config.current);
  },
});

const view: ListView<AccountRow> = {
  empty: "No sign-ins yet. Make one with: pentestctl login",
  columns: [
    { header: "Name", value: (row) => row.name, kind: "id" },
    { header: "Current", value: (row) => (row.current ? "*" : "") },
    { header: "Workspace", value: (row) => row.organization_name ?? row.organization_id },
    { header: "Platform", value: (row) => row.base_url, kind: "url" },
    { header: "Kind", value: (row) => row.kind, optional: true },
    { header: "Expires", value: (row) => row.expires_at, kind: "time", optional: true },
    { header: "User", value: (row) => row.email, optional: true },
  ],
};

const use = defineCommand({
  summary: "Make a stored sign-in the current one",
  about: "For one command, use --account instead, and for one shell, PENTESTCTL_ACCOUNT.",
  input: {
    name: flag.asked(flag.argument(flag.id("account", "The name of the sign-in", { completes: "account" }))),
  },
  examples: ["pentestctl accounts use acme"],

  async run(context, input) {
    const { accounts, say, out, system } = context;
    const rows = accountRows(accounts.config.read());
    const row = input.name
      ? findAccount(rows, input.name)
      : await pick(context, "account", rows, (one) => [one.name, one.organization_name, one.base_url]);
    const { name } = row;
    await accounts.config.update((config) => {
      config.current = name;
    });

    say.done(
      `The current account is ${name}: ${nameAndId(row.organization_name, row.organization_id) || "an API token"} at ${row.base_url}`,
    );
    const override = ["PENTESTCTL_TOKEN", "PENTESTCTL_ACCOUNT"].find(
      (variable) => system.env[variable] && system.env[variable] !== name,
    );
    if (override) say.warn(`${override} is set, and wins in this shell`, `unset ${override}`);
    else warnIfProjectUsesOther(context, name);
    if (out.isJson) await out.record({ ...row, current: true });
  },
});

function findAccount(rows: AccountRow[], name: string): AccountRow {
  const found = rows.find((row) => row.name === name);
  if (found) return found;
  const known = rows.map((row) => row.name);
  const message = `no account ${name} is signed in${known.length > 0 ? `; these are: ${known.join(", ")}` : ""}`;
  throw new CliError(Exit.notFound, "not_found", message, {
    fix: `pentestctl login --account ${shellWord(name)}`,
  });
}

const token = defineCommand({
  summary: "Print the token, for another program",
  about:
    "Prints the token that commands would use, without asking the platform whether it is valid. With that of a " +
    "browser sign-in, the other program must also send the workspace header, which JSON has under `headers`.",
  ...PRINTS_SECRET,
  input: {},
  examples: ["pentestctl accounts token", "pentestctl accounts token --account acme --jq .headers"],

  async run(context) {
    const { api, identity, announce } = await connect(context);
    const { token: secret, baseUrl, stored } = identity;
    await requirePinnedWorkspace(api, identity, stored?.signIn.workspace?.id);
    if (context.wanted.accountFrom) announce();
    const { pin } = api.options;
    const headers = { Authorization: `Bearer ${secret}`, ...(pin && { [pin.header]: pin.id }) };
    await printSecret(context, secret, {
      account: stored?.name ?? null,
      base_url: baseUrl,
      token: secret,
      headers,
    });
  },
});

export default { list, use, token };
