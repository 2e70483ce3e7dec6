// Scenes of the released script: running a workspace.

export async function workspace({ run, json, columns }) {
  await columns("members list", "invitations list", "audit list");
  await run("pentestctl audit export --as ndjson --output audit.ndjson");
  await json(
    "audit list --all",
    "org show",
    "org rename 'Acme Inc'",
    "org notifications --reminders on --warning-days 5",
    "org fix-prs",
    "members list",
    "members invite kim@acme.example --role analyst --business-unit retail",
    "members update dana@acme.example --role viewer",
    "members remove lee@acme.example --yes",
    "invitations list",
    "invitations revoke sam@acme.example --yes",
    "billing credits",
    "billing limit",
    "billing checkout vendor_top_up --no-browser --yes",
    "billing portal --no-browser",
    "billing auto-topup --enabled on --credits 100 --monthly-cap 500 --yes",
  );
}

export async function integrations({ run, json, columns, file }) {
  await columns("integrations list", "integrations cloud list");
  file("provider.token", "example\n");
  await run("pentestctl integrations connect gitlab --secret-file provider.token --json");
  await json(
    "integrations list",
    "integrations connect github --no-browser",
    "integrations settings jira",
    "integrations settings slack --scan-started off --severity critical,high",
    "integrations preview jira",
    "integrations test-ticket jira --yes",
    "integrations priorities jira",
    "integrations users jira",
    "integrations azure-repos",
    "integrations disconnect github --yes",
    "integrations cloud list",
    "integrations cloud delete cloud_1 --yes",
  );
}

export async function selfHosted({ run, json, columns }) {
  await columns("logs list", "llm requests");
  await run("pentestctl logs diagnostics --output diagnostics.zip");
  await run("pentestctl logs metrics --output metrics.txt");
  await json(
    "license",
    "logs list --type scan",
    "logs get scan_c104e751",
    "llm costs --range 7d",
    "llm settings",
    "llm requests --outcome error",
  );
}
