// Scenes of the released script: settings, files and credentials that other programs work with.

export async function settings({ run, call, json, columns, file, keep }) {
  // The root of a repository ends the search for a project's file.
  file(".git/HEAD", "ref: refs/heads/main\n");
  await json(
    "config get collection",
    "config set provider linear",
    "config set collection team_sec",
    "config set profiles.reports scans:read,vulnerabilities:read",
    "config set read-only true",
    "vulns update 1 --status fixed",
  );
  keep("config/settings.json");
  await json("config unset read-only", "config set provider trello");

  await run("pentestctl config set provider jira --project --json");
  await run("pentestctl config set collection 10001 --project");
  await run("pentestctl config set workspace org_acme --project");
  await run("pentestctl config set profiles.triage vulnerabilities:read,vulnerabilities:write --project");
  await run("pentestctl config set account ci --project");
  keep(".pentestctl.json", "project/.pentestctl.json");
  await json("config list", "config list --project", "config get provider");
  await columns("config list");
  await call("pentestctl config get provider");
  await call("pentestctl tickets preview 1 3 --format csv");
  await run("pentestctl config unset collection --project --json");
}

export async function webhookFiles({ run, call, listen, file }) {
  file("hook.secret", "whsec_other");
  const listener = await listen("pentestctl webhooks listen --secret-file hook.secret --port 0", {
    as: "ignored",
  });
  // The sandbox sends nothing to this address, and logs the delivery as failed.
  file("webhooks.yaml", "webhooks:\n  - {url: https://hooks.example.com/a, events: [scan.failed]}\n");
  await run("pentestctl webhooks apply webhooks.yaml --check --json");
  await run("pentestctl webhooks apply webhooks.yaml --secret-dir secrets --yes --json");
  await call("pentestctl webhooks export --json");
  await call("pentestctl webhooks list --jq '.[0].id'", { save: { WH: (id) => id } });
  await call('pentestctl webhooks test "$WH" --wait --json');
  await call(`pentestctl webhooks deliveries "$WH" --jq '.[0].id'`, { save: { DELIVERY: (id) => id } });
  await run(
    'pentestctl webhooks replay "$WH" "$DELIVERY" --forward-to "$RECEIVER" --secret-file hook.secret --json',
  );
  await listener.stop();
}

export async function tools({ run, call, login, json, columns }) {
  await login('pentestctl login --base-url "$URL" --storage file --no-browser --scope-profile full', {
    as: "ignored",
  });
  await call("pentestctl accounts token");
  await columns("api routes");
  await json(
    "accounts token",
    "workspaces create Initech",
    "tokens create --name nightly --type service --scope-profile ci",
    "api routes schedules",
    "schema tickets push",
  );
  await run("pentestctl tokens rotate nightly --secret-file new.token --revoke-old --yes --json");
}
