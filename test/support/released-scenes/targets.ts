// Scenes of the released script: what is tested, and how the platform reaches it and signs in.

export async function targets({ json, columns }) {
  await columns(
    "domains list",
    "repos list",
    "repos branches acme/storefront",
    "repos pulls acme/storefront",
  );
  await json(
    "domains list",
    "domains add unproven.acme.example --type api",
    "domains verify unproven.acme.example",
    "domains verify shop.acme.example",
    "domains update shop.acme.example --context 'Cards are test cards'",
    "domains remove unproven.acme.example --yes",
    "repos list",
    "repos add acme/mobile --provider github",
    "repos update acme/storefront --reviews on",
    "repos branches acme/storefront",
    "repos pulls acme/storefront",
    "repos remove acme/mobile --yes",
  );
}

export async function testUsers({ run, json, columns, file }) {
  const [shop, office] = ["--domain shop.acme.example", "--connector 'Office VPN'"];
  file("password.txt", "correct horse battery\n");
  await run(`pentestctl test-users add Admin ${shop} --username admin --secret-file password.txt --json`);
  await columns(`test-users list ${shop}`, `connectors test-users list ${office}`);
  await json(
    `test-users list ${shop}`,
    `test-users update Shopper ${shop} --context 'Has an open order'`,
    `test-users verify Shopper ${shop}`,
    `test-users inbox 'Mail shopper' ${shop}`,
    `test-users inbox 'Mail shopper' ${shop} --message msg_1`,
    `test-users new-inbox ${shop}`,
    `test-users remove Admin ${shop} --yes`,
    `connectors test-users list ${office}`,
    `connectors test-users verify Operator ${office}`,
    `connectors test-users remove Operator ${office} --yes`,
  );
  await run(`pentestctl test-users evidence check_1 ${shop} --output login.png`);
}

export async function networks({ run, json, columns }) {
  await columns("connectors list", "discovery list", "discovery assets");
  await run("pentestctl connectors create Datacenter --secret-file install.txt --json");
  await json(
    "connectors list",
    "connectors get 'Office VPN'",
    "connectors install 'Office VPN'",
    "connectors status Datacenter",
    "connectors delete Datacenter --yes",
    "discovery list",
    "discovery get run_1",
    "discovery assets",
    "discovery import found_1",
    "discovery schedule --cron '0 4 * * *' --timezone UTC",
    "discovery start",
  );
}
